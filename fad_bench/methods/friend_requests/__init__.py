"""Early detection from friend requests."""
