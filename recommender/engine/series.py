"""Which films are parts of one series: by the catalogue's word, or else by a guess from their titles."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

NO_SERIES = 0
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


def series_numbers(titles: Sequence[str], stated: ArrayLike = NO_SERIES) -> NDArray[np.int32]:
    """Films of one series get the same number. So do remakes, which crowd a list in the same way.

    `stated` is each film's series in the catalogue, or NO_SERIES. A film with none joins that of a title like its own.
    """
    numbers: dict[str, int] = {}
    guessed = np.array([numbers.setdefault(series_name(title), len(numbers)) for title in titles], np.int32)
    stated = np.broadcast_to(stated, guessed.shape)
    is_stated, renumbered = stated != NO_SERIES, np.arange(len(numbers), dtype=np.int32)
    own_numbers = len(numbers) + np.unique(stated[is_stated], return_inverse=True)[1]
    renumbered[guessed[is_stated]] = own_numbers
    series = renumbered[guessed]
    series[is_stated] = own_numbers
    return series
