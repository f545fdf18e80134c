"""Methods that embed accounts, and flag the pairs whose embeddings are unusual."""
