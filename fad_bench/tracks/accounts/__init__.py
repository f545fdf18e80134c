"""The accounts track: rank every node of a graph."""
