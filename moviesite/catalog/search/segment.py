"""One immutable part of the search index, which scores its entries against a query. A lower score is closer."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, QuerySet
from numpy.typing import NDArray

from moviesite.catalog.models import Alias, Film, Person
from moviesite.catalog.names import fold_words, is_chinese, letters_of
from moviesite.catalog.search.pinyin import Sounds, sound_of
from moviesite.catalog.search.reading import halves_of
from moviesite.catalog.search.text import NameText, Spans
from moviesite.catalog.search.typos import near_spans
from moviesite.db.bulk import fetch_columns

Closeness = NDArray[np.uint8]  # for each entry of a segment


class Scale(NamedTuple):
    """Scores for matching a whole name, its start or a word in it. One point offsets a doubling of popularity."""

    whole: int
    start: int
    word: int


WRITTEN = Scale(0, 22, 25)
PINYIN = Scale(20, 23, 30)
LONE_READING = Scale(27, 29, 33)
INITIALS = Scale(21, 28, 38)
MISTYPED = Scale(40, 43, 45)
MISTYPED_PINYIN = Scale(42, 46, 46)
SCATTERED_WORDS, INSIDE_A_WORD, SECOND_TYPO = 29, 34, 5
NO_MATCH = 200
SHORTEST_INSIDE, SHORTEST_MISTYPED_PINYIN = 3, 7
MOST_SCATTERED_WORDS = 6


class Segment:
    """An entry is a film or a person. People have negated ids, so that one array holds both."""

    def __init__(self, only: Collection[int] | None = None) -> None:
        def columns(table: QuerySet[Any], sign: int, key: str, *fields: str) -> list[Any]:
            """The entries as an array, and a list for each field."""
            wanted = table if only is None else table.filter(**{f"{key}__in": [0, *(sign * entry for entry in only)]})
            keys, *others = fetch_columns(wanted.values_list(key, *fields))
            return [sign * np.array(keys, np.int64), *others]

        films, years, *titles = columns(
            Film.objects.order_by("pk"), 1, "pk", "year", "title_zh", "title_en", "original_title"
        )
        people, *their_names = columns(Person.objects.order_by("-pk"), -1, "pk", "name_zh", "name_en")
        self.entries = np.concatenate([people, films])  # ascending
        self.years = np.array([0] * len(people) + [year or 0 for year in years], np.int16)
        titles[-1] = [original * (original not in others) for *others, original in zip(*titles, strict=True)]
        named = [*((people, each) for each in their_names), *((films, each) for each in titles)]
        named.append(tuple(columns(Alias.objects.all(), 1, "film", "name")))
        owners = np.concatenate([entries for entries, _ in named])
        texts = np.array([name for _, each in named for name in each], object)
        # A film may have been added between two of these queries.
        kept = (texts != "") & np.isin(owners, self.entries)
        names, self.owners = texts[kept].tolist(), self.entries.searchsorted(owners[kept])
        self.text = NameText(names)
        self.sounds = Sounds(self.text)
        # A name such as `$` folds to nothing, and is found as it is written.
        self.wordless = [(at, names[at].strip()) for at in self.text.without_letters.tolist()]
        self.credits = np.zeros(len(self.entries), np.int32)
        for relation in (Film.directors, Film.cast):
            credited, counts = columns(
                relation.through.objects.values("person").annotate(n=Count("*")), -1, "person", "n"
            )
            known = np.isin(credited, self.entries)
            self.credits[self.entries.searchsorted(credited[known])] += np.array(counts, np.int32)[known]

    def as_written(self, query: str) -> Closeness:
        text, closeness, key = self.text, self._nothing(), letters_of(query)
        if not key:
            closeness[self.owners[[at for at, name in self.wordless if name == query.strip()]]] = WRITTEN.whole
            return closeness
        places = text.find(key)
        starts_word = text.starts_word.take(places)
        self._note(closeness, [text.spans(places.compress(starts_word), len(key))], WRITTEN)
        if len(key) >= SHORTEST_INSIDE:
            self._note(closeness, [text.spans(places.compress(~starts_word), len(key))], Scale(*[INSIDE_A_WORD] * 3))
        return closeness

    def as_typed(self, query: str) -> Closeness:
        closeness, key = self.as_written(query), letters_of(query)
        if any(letter.isascii() and letter.isalpha() for letter in key):
            # A lone syllable has no neighbour to confirm that a rare reading is meant.
            is_lone = key in self.sounds.usual
            self._note(closeness, self.sounds.in_full(key), LONE_READING if is_lone else PINYIN)
            self._note(closeness, self.sounds.usually_read(key) if is_lone else [], PINYIN)
            if len(key) > 1:
                self._note(closeness, self.sounds.by_initials(key), INITIALS)
        return closeness

    def by_two_names(self, query: str) -> Closeness:
        """Entries that the query names twice over, as pages do: `花样年华 花樣年華`."""
        text, closeness, key = self.text, self._nothing(), letters_of(query)
        for length, first in text.names_that_begin(key) if key and halves_of(query) else ():
            owners = (self.owners[text.name_at[places]] for places in (first, text.whole_names(key[length:])))
            closeness[np.intersect1d(*owners)] = WRITTEN.whole
        return closeness

    def by_words(self, query: str) -> Closeness:
        """Entries whose names have a word that begins with each of the query's, in any order."""
        words = set(fold_words(query).split())
        if not 1 < len(words) <= MOST_SCATTERED_WORDS:
            return self._nothing()
        has_all = np.ones(len(self.entries), np.bool_)
        for word in sorted(words, key=len, reverse=True):
            places, has_word = self.text.find(word), np.zeros_like(has_all)
            has_word[self.owners[self.text.name_at[places.compress(self.text.starts_word.take(places))]]] = True
            has_all &= has_word
            if not has_all.any():
                break
        return np.where(has_all, np.uint8(SCATTERED_WORDS), np.uint8(NO_MATCH))

    def mistyped(self, query: str) -> Closeness:
        closeness, key = self._nothing(), letters_of(query)
        for typos, spans in near_spans(self.text, key):
            self._note(closeness, [spans], Scale(*(step + SECOND_TYPO * (typos - 1) for step in MISTYPED)))
        if len(key) > 1 and is_chinese(key):
            # A Chinese typo is most often another character of the same sound.
            alike = self.sounds.in_full(sound_of(key))
            self._note(closeness, alike, MISTYPED._replace(start=NO_MATCH, word=NO_MATCH))
        elif len(key) >= SHORTEST_MISTYPED_PINYIN:
            self._note(closeness, self.sounds.with_a_typo(key), MISTYPED_PINYIN)
        return closeness

    def _nothing(self) -> Closeness:
        return np.full(len(self.entries), NO_MATCH, np.uint8)

    def _note(self, closeness: Closeness, found: Iterable[Spans], scale: Scale) -> None:
        steps = np.array([scale.word, scale.start, scale.whole], np.uint8)
        for places, starts, ends in found:
            owners = self.owners.take(self.text.name_at.take(places))
            np.minimum.at(closeness, owners, steps.take(starts.astype(np.uint8) + (starts & ends)))
