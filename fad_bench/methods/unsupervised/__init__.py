"""Anomaly detectors that use no labels."""
