"""Belief propagation and its linear forms."""
