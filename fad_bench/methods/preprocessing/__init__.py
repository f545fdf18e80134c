"""Changes to the edges or seeds, made before another detector runs."""
