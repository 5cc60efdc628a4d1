"""Guess from titles which films are parts of one series, so that a list can avoid a wall of sequels."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

ARTICLE = re.compile(r"^(?:the|an?) ")
SUBTITLE = re.compile(r"\s*(?:[:：(（]| - | and the |与|之(?=..)).*")
PART_NUMBER = re.compile(
    r"(?:[ ,]+(?:part|vol\.?|volume|chapter|episode) \w+| [ivx]{1,4}|(?<![\d.])\s*\d(?: ?1/2|½)?"
    r"| (?:returns|reloaded|revolutions|rises|forever|begins|strikes again)|第.部|续集)$"
)


def series_name(title: str) -> str:
    """`The Godfather: Part II` and `The Godfather` both give `godfather`."""
    whole = ARTICLE.sub("", title.casefold())
    return PART_NUMBER.sub("", SUBTITLE.sub("", whole)) or whole


def series_numbers(titles: Sequence[str]) -> NDArray[np.int32]:
    """Films of one series get the same number. So do remakes, which crowd a list in the same way."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(series_name(title), len(numbers)) for title in titles], np.int32)
