from functools import lru_cache

from django.urls import get_script_prefix, reverse

ADDRESSES_KEPT = 20_000


def address_of(name: str, key: int | str) -> str:
    """As `reverse` with one argument. A list page needs a hundred, and mostly the same ones."""
    return kept_address(get_script_prefix(), name, key)


@lru_cache(ADDRESSES_KEPT)
def kept_address(script_prefix: str, name: str, key: int | str) -> str:
    return reverse(name, args=[key])
