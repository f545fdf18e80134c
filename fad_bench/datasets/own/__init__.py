"""Users' own data: one reader for files, DataFrames and other libraries' graphs."""
