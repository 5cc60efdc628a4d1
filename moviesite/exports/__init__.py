"""A member's data as files to take away."""
