"""Planning runs, executing them in worker processes, and storing their results."""
