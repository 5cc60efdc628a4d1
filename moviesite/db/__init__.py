"""Database access that knows nothing of films: bulk SQL, prepared queries, and PostgreSQL's write lock."""
