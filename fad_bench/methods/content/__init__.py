"""Networks that join text with the graph."""
