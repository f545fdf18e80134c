"""Per-account measures that learners take as inputs."""
