"""Networks for a rare fake class."""
