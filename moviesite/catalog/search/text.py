"""Folded names laid end to end, with the places where each character occurs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moviesite.catalog.names import HAN, fold_words

Places = NDArray[np.int32]
END = "."  # between names; folding leaves no punctuation
MARGIN = 256  # of END around the text, so that a query laid over any name stays inside the arrays
ARTICLES = ("the ", "a ", "an ", "le ", "la ", "les ", "l ", "el ", "il ", "der ", "die ", "das ")


class Spans(NamedTuple):
    """Where a query lies in the text."""

    places: Places  # any one of each span's characters
    starts_name: NDArray[np.bool_]
    ends_name: NDArray[np.bool_]


class NameText:
    def __init__(self, names: Sequence[str]) -> None:
        # Before folding, which can change how a character is read.
        used = np.flatnonzero(np.bincount(points_of("".join(names))))
        self.written = set(HAN.findall("".join(map(chr, used.tolist()))))
        folded = [fold_words(name).lstrip() for name in names]
        # A bar after an article lets `matrix` be the whole of `The Matrix`.
        marked = (name.replace(" ", "|", 1) if name.startswith(ARTICLES) else name for name in folded)
        spaced = END * MARGIN + END.join(marked) + END * MARGIN
        points = points_of(spaced)
        is_end, is_bar = points == ord(END), points == ord("|")
        is_gap, is_han = is_bar | (points == ord(" ")), (points >= 0x3400) & (points <= 0x9FFF)
        kept = ~is_gap
        self.letters = spaced.replace(" ", "").replace("|", "")
        self.is_end = is_end[kept]
        self.starts_name = (np.roll(is_end | is_bar, 1) & ~is_end)[kept]
        self.starts_word = ((np.roll(is_end | is_gap | is_han, 1) | is_han) & ~is_end)[kept]
        self.name_at = np.cumsum(self.is_end, dtype=np.int32) - MARGIN
        self.name_starts = np.flatnonzero(self.starts_name).astype(np.int32)
        self.without_letters = np.flatnonzero(np.bincount(self.name_at[~self.is_end], minlength=len(names)) == 0)
        has_chinese = np.zeros(len(names) + 1, np.bool_)
        has_chinese[self.name_at[is_han[kept]]] = True
        self.starts_chinese_word = self.starts_word & has_chinese.take(self.name_at, mode="clip")  # 2 in 无间道2 too

        counts = np.bincount(points[kept])
        alphabet = np.flatnonzero(counts)
        self.code_of = {chr(point): code for code, point in enumerate(alphabet.tolist())}
        self.codes = (np.cumsum(counts > 0) - 1).astype(np.min_scalar_type(len(alphabet)))[points[kept]]
        self._first_codes = self.codes.take(self.name_starts)
        self._places = np.argsort(self.codes, kind="stable").astype(np.int32)
        self._bounds = [0, *np.cumsum(counts[alphabet]).tolist()]

    def encode(self, key: str) -> list[int]:
        """A character that no name has gets a code that occurs nowhere."""
        return [self.code_of.get(character, len(self.code_of)) for character in key]

    def places_of(self, codes: Iterable[int]) -> Places:
        runs = [self._places[self._bounds[code] : self._bounds[code + 1]] for code in codes]
        return np.concatenate([self._places[:0], *runs])

    def find(self, key: str) -> Places:
        """Where `key` begins, narrowed down from the places of its rarest character."""
        if not self.code_of.keys() >= set(key):
            return self._places[:0]
        by_rarity = sorted(enumerate(self.encode(key)), key=lambda at: self._bounds[at[1] + 1] - self._bounds[at[1]])
        (offset, rarest), *others = by_rarity
        places = self.places_of([rarest]) - np.int32(offset)
        for offset, code in others:
            places = places.compress(self.codes[offset:].take(places) == code)
        return places

    def names_that_begin(self, key: str) -> Iterator[tuple[int, Places]]:
        """The whole names that `key` starts with and goes beyond, by their length."""
        codes = self.encode(key)
        places = self.name_starts.compress(self._first_codes == codes[0])
        for length in range(1, min(len(key), MARGIN)):
            if len(whole := places.compress(self.is_end[length:].take(places))):
                yield length, whole
            if not len(places := places.compress(self.codes[length:].take(places) == codes[length])):
                return

    def whole_names(self, key: str) -> Places:
        found = self.spans(self.find(key), len(key))
        return found.places.compress(found.starts_name & found.ends_name)

    def spans(self, places: Places, length: int) -> Spans:
        return Spans(places, self.starts_name.take(places), self.is_end[length:].take(places))


def points_of(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def distinct(places: Places) -> Places:
    """Several times as quick as `np.unique`, which hashes."""
    ordered = np.sort(places)
    return ordered.compress(np.diff(ordered, prepend=np.int32(-1)) != 0)
