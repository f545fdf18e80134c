"""Networks built to withstand attacks on the edges."""
