"""The basic neural networks."""
