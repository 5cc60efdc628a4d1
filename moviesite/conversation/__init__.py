"""Replies, and the notifications that bring members back."""
