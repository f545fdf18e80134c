"""Learning from random-walk embeddings."""
