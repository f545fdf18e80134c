"""What `detect` gives reviewers: reasons, rings, expected precision, and the page of them."""
