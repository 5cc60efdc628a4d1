"""Finds Chinese names by how they sound. Every reading of every character counts: 重 is `zhong` and `chong`."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from moviesite.catalog.names import fold, is_chinese
from moviesite.catalog.search.text import END, NameText, Places, Spans, distinct

LONGEST_SYLLABLE = 6
Spellings = dict[str, list[int]]  # the codes of the characters that some typed letters can stand for
# Walkers, by how many of the key's letters they have spelt. A walker is the place that it reads next, doubled,
# plus 1 if it set out from the start of a name.
Arrivals = dict[int, list[Places]]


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
        self.usual = spellings([(one, text.code_of[fold(each)]) for each in text.written for one in readings(each)[:1]])
        self.readings = sorted({reading for reading, _code in read})
        self.syllables = spellings([*itself, *read])
        self.beginnings = spellings([(reading[:n], code) for reading, code in read for n in range(1, len(reading))])
        self.initials = spellings(
            [*itself, *((reading[:n], code) for reading, code in read for n in (1, 1 + (reading[1:2] == "h")))]
        )

    def in_full(self, key: str) -> Iterator[Spans]:
        """The last syllable may still be half typed."""
        return self._finished(self._walk_on({}, key, self.syllables), key, self.beginnings)

    def usually_read(self, syllable: str) -> Iterator[Spans]:
        return self._finished(self._walk_on({}, syllable, {syllable: self.usual[syllable]}), syllable, {})

    def by_initials(self, key: str) -> Iterator[Spans]:
        return self._finished(self._walk_on({}, key, self.initials), key, {})

    def with_a_typo(self, key: str) -> Iterator[Spans]:
        """From the start of a name, with one slip in any syllable but the first."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        correct = self._walk_on({}, key, self.syllables)
        slipped: Arrivals = {}
        for typed in correct:
            walkers = merged(correct[typed])
            walkers = walkers.compress(walkers & 1 == 1)
            for end in range(typed + 1, min(typed + LONGEST_SYLLABLE + 1, len(key)) + 1) if len(walkers) else ():
                meant = extract(key[typed:end], self.readings, scorer=OSA.distance, score_cutoff=1, limit=None)
                codes = [code for syllable, *_ in meant for code in self.syllables[syllable]]
                if len(moved := self._step(walkers, codes)):
                    slipped.setdefault(end, []).append(moved)
        return self._finished(self._walk_on(slipped, key, self.syllables, set_out=False), key, {})

    def _walk_on(self, arrived: Arrivals, key: str, spellings: Spellings, *, set_out: bool = True) -> Arrivals:
        """Follow every way of cutting the key into spellings, along all names at once."""
        for typed in range(len(key)):
            if typed in arrived or (set_out and not typed):
                walkers = merged(arrived[typed]) if typed else None
                for end in range(typed + 1, min(typed + LONGEST_SYLLABLE, len(key)) + 1):
                    if (codes := spellings.get(key[typed:end])) and len(moved := self._step(walkers, codes)):
                        arrived.setdefault(end, []).append(moved)
        return arrived

    def _finished(self, arrived: Arrivals, key: str, beginnings: Spellings) -> Iterator[Spans]:
        for typed in [0, *arrived]:
            if codes := beginnings.get(key[typed:]):
                moved = self._step(merged(arrived[typed]) if typed else None, codes)
                yield Spans(moved // 2 - 1, moved & 1 == 1, np.zeros(len(moved), np.bool_))
        for moved in arrived.get(len(key), []):
            yield Spans(moved // 2 - 1, moved & 1 == 1, self.text.is_end.take(moved // 2))

    def _step(self, walkers: Places | None, codes: list[int]) -> Places:
        text = self.text
        if walkers is None:
            places = text.places_of(codes)
            places = places.compress(text.starts_chinese_word.take(places))
            setting_out: Places = (places + 1) * 2 + text.starts_name.take(places)
            return setting_out
        is_wanted = np.zeros(len(text.code_of), np.bool_)
        is_wanted[codes] = True
        moved: Places = walkers.compress(is_wanted.take(text.codes.take(walkers // 2))) + 2
        return moved


def spellings(pairs: list[tuple[str, int]]) -> Spellings:
    codes = defaultdict(list)
    for letters, code in set(pairs):
        codes[letters].append(code)
    return dict(codes)


def merged(groups: list[Places]) -> Places:
    """Ways that meet go on as one, or their number could double with each letter."""
    return groups[0] if len(groups) == 1 else distinct(np.concatenate(groups))
