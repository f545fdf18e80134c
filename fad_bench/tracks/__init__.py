"""Each track supplies splits, what a method may see, and metrics."""
