"""Ranking the rows of a log of interactions."""
