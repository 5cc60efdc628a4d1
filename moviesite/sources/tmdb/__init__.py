"""Posters and summaries from TMDB, for display only. Only `moviesite.pages` may import this app."""
