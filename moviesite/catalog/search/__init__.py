"""Finding films and people. Nothing here says that two names are the same: that is `NameKey`'s job."""

from moviesite.catalog.search.query import search_films

__all__ = ["search_films"]
