from functools import lru_cache

from django.urls import get_script_prefix, reverse

URLS_CACHED = 20_000


def url_for(name: str, *keys: int | str) -> str:
    """As `reverse`. A list page needs a hundred, and mostly the same ones."""
    return cached_url(get_script_prefix(), name, keys)


@lru_cache(URLS_CACHED)
def cached_url(script_prefix: str, name: str, keys: tuple[int | str, ...]) -> str:
    return reverse(name, args=keys)
