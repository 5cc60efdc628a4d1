"""The site's database backend for PostgreSQL. Django looks for `base` in it."""
