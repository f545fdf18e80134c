"""Classifiers on per-account features."""
