"""Networks that learn to predict the links of each snapshot."""
