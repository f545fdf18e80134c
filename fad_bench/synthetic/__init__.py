"""Generated data: regions, attack edges, scenarios and attacks."""
