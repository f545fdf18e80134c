"""Linking accounts that post or behave alike."""
