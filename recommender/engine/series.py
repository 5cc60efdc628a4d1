"""Guess from titles which films are parts of one series, so that a list can avoid a wall of sequels."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

ARTICLES = ("the ", "a ", "an ")
# Each choice begins with a plain character, which lets the search skip along a title.
SUBTITLE = re.compile(r":|：|\(|（| - | and the |与|之(?=..)")
PART_NUMBER = re.compile(
    r"(?=[\s,\d第续])(?:[ ,]+(?:part|vol\.?|volume|chapter|episode) \w+| [ivx]{1,4}|(?<![\d.])\s*\d(?: ?1/2|½)?"
    r"| (?:returns|reloaded|revolutions|rises|forever|begins|strikes again)|第.部|续集)$"
)


def series_name(title: str) -> str:
    """`The Godfather: Part II` and `The Godfather` both give `godfather`."""
    whole = title.casefold()
    name = whole = whole.partition(" ")[2] if whole.startswith(ARTICLES) else whole
    if found := SUBTITLE.search(name):
        name = name[: found.start()].rstrip()
    if found := PART_NUMBER.search(name):
        name = name[: found.start()]
    return name or whole


def series_numbers(titles: Sequence[str]) -> NDArray[np.int32]:
    """Films of one series get the same number. So do remakes, which crowd a list in the same way."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(series_name(title), len(numbers)) for title in titles], np.int32)
