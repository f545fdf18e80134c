"""The account simulator: people and fakes, their links, and what they post."""
