"""Networks that see subgraph patterns."""
