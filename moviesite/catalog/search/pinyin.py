"""Finds Chinese names by how they sound. Every reading of every character counts: 重 is `zhong` and `chong`."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from moviesite.catalog.names import fold, is_chinese
from moviesite.catalog.search.text import END, NameText, Places, Spans

LONGEST_SYLLABLE = 6
Spellings = dict[str, list[int]]  # the codes of the characters that some typed letters can stand for


@cache
def readings(character: str) -> list[str]:
    """The commonest first. `ü` is typed as `v` or as `u`."""
    from pypinyin import Style, pinyin

    found = [each for group in pinyin(character, Style.NORMAL, heteronym=True, errors="ignore") for each in group]
    return list(dict.fromkeys([*found, *(reading.replace("v", "u") for reading in found)]))


def sound_of(key: str) -> str:
    return "".join((readings(each) or [each])[0] if is_chinese(each) else each for each in key)


class Sounds:
    def __init__(self, text: NameText) -> None:
        self.text = text
        # Any character also stands for itself, as in `wujiandao2` and `盗梦kongjian`.
        itself = [(character, code) for character, code in text.code_of.items() if character != END]
        read = [(reading, text.code_of[fold(each)]) for each in text.written for reading in readings(each)]
        self.syllables = spellings([*itself, *read])
        self.beginnings = spellings([(reading[:n], code) for reading, code in read for n in range(1, len(reading))])
        self.initials = spellings(
            [*itself, *((reading[:n], code) for reading, code in read for n in (1, 1 + (reading[1:2] == "h")))]
        )

    def in_full(self, key: str) -> Iterator[Spans]:
        """The last syllable may still be half typed."""
        return self._walk(key, self.syllables, self.beginnings)

    def by_initials(self, key: str) -> Iterator[Spans]:
        return self._walk(key, self.initials, {})

    def _walk(self, key: str, spellings: Spellings, unfinished: Spellings) -> Iterator[Spans]:
        """Follow every way of cutting the key into spellings, along all names at once.

        A walker is the place that it reads next, doubled, plus 1 if it set out from the start of a name.
        """
        arrived: defaultdict[int, list[Places]] = defaultdict(list)
        for typed in range(len(key)):
            if typed and not arrived[typed]:
                continue
            walkers = merged(arrived[typed]) if typed else None
            for end in range(typed + 1, min(typed + LONGEST_SYLLABLE, len(key)) + 1):
                if (codes := spellings.get(key[typed:end])) and len(moved := self._step(walkers, codes)):
                    arrived[end].append(moved)
            if codes := unfinished.get(key[typed:]):
                moved = self._step(walkers, codes)
                yield Spans(moved // 2 - 1, moved & 1 == 1, np.zeros(len(moved), np.bool_))
        for moved in arrived[len(key)]:
            yield Spans(moved // 2 - 1, moved & 1 == 1, self.text.is_end.take(moved // 2))

    def _step(self, walkers: Places | None, codes: list[int]) -> Places:
        text = self.text
        if walkers is None:
            places = text.places_of(codes)
            places = places.compress(text.starts_word.take(places))
            places = places.compress(text.has_chinese.take(text.name_at.take(places)))
            return (places + 1) * 2 + text.starts_name.take(places)
        is_wanted = np.zeros(len(text.code_of), np.bool_)
        is_wanted[codes] = True
        return walkers.compress(is_wanted.take(text.codes.take(walkers // 2))) + 2


def spellings(pairs: list[tuple[str, int]]) -> Spellings:
    codes = defaultdict(list)
    for letters, code in set(pairs):
        codes[letters].append(code)
    return dict(codes)


def merged(groups: list[Places]) -> Places:
    """Ways that meet go on as one, or their number could double with each letter."""
    return groups[0] if len(groups) == 1 else np.unique(np.concatenate(groups))
