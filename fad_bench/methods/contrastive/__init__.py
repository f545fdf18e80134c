"""Networks trained by contrasting views of the graph."""
