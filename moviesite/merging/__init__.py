"""Two films that are one."""
