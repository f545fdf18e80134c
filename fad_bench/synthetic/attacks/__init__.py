"""Attacks: one file each, named after it."""
