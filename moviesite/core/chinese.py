"""Traditional Chinese as Simplified, so that text in either script compares equal."""

from functools import cache
from typing import Any


@cache
def simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("tw2s")
