"""Networks on a chosen subgraph around each account."""
