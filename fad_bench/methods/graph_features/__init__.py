"""Learning from hand-made measures of the graph."""
