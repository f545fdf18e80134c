"""Networks that learn from seeds and structure, as the classical Sybil defences do."""
