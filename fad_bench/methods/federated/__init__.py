"""Training across clients that keep their data."""
