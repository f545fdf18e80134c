"""Strategies that search a hidden graph, one query at a time."""
