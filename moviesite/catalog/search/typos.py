"""Finds names from a query with a letter wrong, missing, added or swapped with its neighbour."""

from collections.abc import Iterator

import numpy as np

from moviesite.catalog.names import is_chinese
from moviesite.catalog.search.text import END, NameText, Places, Spans, distinct

# In letters. A Chinese character says more, so three will do for one typo.
SHORTEST, SHORTEST_PART_OF_A_NAME, SHORTEST_WITH_TWO = 4, 5, 11


def near_spans(text: NameText, key: str) -> Iterator[tuple[int, Spans]]:
    """Spans that begin a word and are a typo or two from `key`, with how many."""
    size = len(key) + is_chinese(key)
    if size < SHORTEST or key.isdigit():
        return
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import cdist

    allowed, whole_only = 1 + (size >= SHORTEST_WITH_TWO), size < SHORTEST_PART_OF_A_NAME
    places = short_names(text, len(key)) if whole_only else beside_an_intact_piece(text, key, allowed)
    places = with_most_letters(text, places, key, allowed)
    for length in range(len(key) - allowed, len(key) + allowed + 1):
        pieces = [text.letters[place : place + length] for place in places.tolist()]
        typos = cdist([key], pieces, scorer=OSA.distance, score_cutoff=allowed)[0]
        fits = np.array([END not in piece for piece in pieces], np.bool_)
        if whole_only:
            fits &= text.is_end[places + length]
        for count in range(1, allowed + 1):
            yield count, text.spans(places[fits & (typos == count)], length)


def short_names(text: NameText, length: int) -> Places:
    ends = [text.is_end[length + shift :].take(text.name_starts) for shift in (-1, 0, 1)]
    return text.name_starts.compress(ends[0] | ends[1] | ends[2])


def beside_an_intact_piece(text: NameText, key: str, allowed: int) -> Places:
    """Cut in one more piece than it has typos, the key keeps one intact. A letter between pieces absorbs a swap."""
    cuts = np.linspace(0, len(key) + 1, allowed + 2).round().astype(int).tolist()
    starts = []
    for number in range(allowed + 1):
        found = text.find(key[cuts[number] : cuts[number + 1] - 1])
        for shift in range(-allowed, allowed + 1) if number else [0]:
            places = found - np.int32(cuts[number] + shift)
            starts.append(places.compress(text.starts_word.take(places)))
    return np.concatenate(starts)


def with_most_letters(text: NameText, places: Places, key: str, allowed: int) -> Places:
    """A typo takes away at most one of the key's letters, and moves the others by at most one place."""
    missing = np.zeros(len(places), np.int8)
    for offset, code in enumerate(text.encode(key)):
        shifts = range(max(offset - allowed, 0), offset + allowed + 1)
        missing += np.logical_and.reduce([text.codes[shift:].take(places) != code for shift in shifts])
        places, missing = places.compress(missing <= allowed), missing.compress(missing <= allowed)
    return distinct(places)
