"""Floors: what a detector must beat to have learned anything."""
