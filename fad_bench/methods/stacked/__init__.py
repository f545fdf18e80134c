"""A learner over the evidence of many other methods."""
