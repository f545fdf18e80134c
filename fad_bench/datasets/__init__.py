"""Named datasets, users' tables, and the files behind them."""
