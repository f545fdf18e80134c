"""Networks that learn from rewards which neighbours to keep."""
