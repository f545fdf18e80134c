"""Networks for several relations or node types."""
