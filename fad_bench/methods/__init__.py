"""The built-in methods: one file per method, named after it, and one folder per family."""
