"""Sparse operations and their back ends, layers, and the one training loop."""
