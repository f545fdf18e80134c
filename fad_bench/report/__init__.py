"""Statistics, plots, the page and the tables."""
