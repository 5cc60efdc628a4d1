"""A member's import of their own history, from its rows to stored marks and back."""
