"""The discovery track: finding targets in a graph that must be queried."""
