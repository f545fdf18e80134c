"""Classifiers on the history of each interaction."""
