"""Random walks from labelled accounts."""
