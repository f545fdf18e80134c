"""Detection from sign-up records."""
