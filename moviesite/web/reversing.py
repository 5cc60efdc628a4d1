from functools import lru_cache

from django.urls import get_script_prefix, reverse

URLS_CACHED = 20_000


def url_for(name: str, key: int | str) -> str:
    """As `reverse` with one argument. A list page needs a hundred, and mostly the same ones."""
    return cached_url(get_script_prefix(), name, key)


@lru_cache(URLS_CACHED)
def cached_url(script_prefix: str, name: str, key: int | str) -> str:
    return reverse(name, args=[key])
