"""Networks on the history of the graph."""
