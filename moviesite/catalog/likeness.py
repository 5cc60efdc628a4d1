"""Whether two descriptions are of one film, by their names and facts. A wrong join is worse than a duplicate."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache
from itertools import product

from moviesite.catalog.models import Film
from moviesite.catalog.names import fold, is_chinese
from moviesite.catalog.surnames import words_of
from moviesite.catalog.titles import Title, read_title

MOST_YEARS_APART = 2
NUMBER = re.compile(r"[0-9]+")
# Of `SequenceMatcher.ratio`. 奉俊昊 and 奉俊浩 are this alike, and 张杨 and 张元 are not.
ALIKE_NAMES = 0.6
# Two translations of a title: 通往天国的倒计时 and 通向天国的倒计时.
ALIKE_TITLES = 0.65
# The shorter running time as a share of the longer.
ANOTHER_CUT, ANOTHER_FILM = 0.8, 0.45


class Certainty(IntEnum):
    DIFFERENT = 0
    POSSIBLE = 1  # never joined without asking
    LIKELY = 2  # joined, and listed in the import's report
    SURE = 3


class NameMatch(IntEnum):
    NONE = 0
    FRAGMENT = 1  # a part that proves little: Her, and The Disappearance of Eleanor Rigby: Her
    PART = 2  # The Empire Strikes Back, and Star Wars: Episode V - The Empire Strikes Back
    SHORT_VARIANT = 3  # Mother, and Mother! or The Mother
    VARIANT = 4  # Guardians of the Galaxy 2, and Guardians of the Galaxy Vol. 2
    SAME = 5


@dataclass(eq=False)
class Description:
    """An empty fact is unknown, and counts neither way. People have an entry for each language."""

    titles: list[Title] = field(default_factory=list)  # the main one first
    year: int | None = None
    minutes: int | None = None
    kind: str = ""
    directors: set[str] = field(default_factory=set)
    cast: set[str] = field(default_factory=set)
    countries: set[str] = field(default_factory=set)  # as `countries.country_key` gives them
    genres: set[str] = field(default_factory=set)  # their English names


def compare(new: Description, known: Description) -> Certainty:
    name, gap = match_names(new, known), years_apart(new, known)
    if (gap or 0) > MOST_YEARS_APART or are_different_works(new, known):
        return Certainty.DIFFERENT
    director = same_people(new.directors, known.directors)
    if not name:
        return Certainty.POSSIBLE if director and gap == 0 and may_be_retranslated(new, known) else Certainty.DIFFERENT
    cast, has_its_name = same_people(new.cast, known.cast), name >= NameMatch.VARIANT
    if director is False:
        # With the same cast, it is one director under two spellings, or one of two co-directors.
        certainty = Certainty.LIKELY if cast and has_its_name and gap in (0, 1) else Certainty.DIFFERENT
    elif director and cast and has_its_name and gap == MOST_YEARS_APART:
        certainty = Certainty.LIKELY  # released long after it was made
    else:
        certainty = by_name_and_year(name, gap, is_confirmed=bool(director or cast))
    if gap and have_different_subtitles(new, known):
        certainty = min(certainty, Certainty.POSSIBLE)
    if not director and Film.Kind.SERIES in (new.kind, known.kind) and new.kind != known.kind:
        # Most titles of no stated kind are films, but Letterboxd and Douban do not mark their series.
        certainty = min(certainty, Certainty.POSSIBLE if new.kind or gap != 0 else Certainty.LIKELY)
    return certainty if director or cast else after_lesser_facts(certainty, new, known)


def after_lesser_facts(certainty: Certainty, new: Description, known: Description) -> Certainty:
    """Sources often disagree on countries, lengths and genres, so these count only where no person confirms it."""
    if are_disjoint(new.countries, known.countries) or length_ratio(new, known) < ANOTHER_CUT:
        return Certainty.DIFFERENT if years_apart(new, known) else min(certainty, Certainty.POSSIBLE)
    if certainty == Certainty.LIKELY and are_disjoint(new.genres, known.genres):
        return Certainty.POSSIBLE
    return certainty


def are_disjoint(first: set[str], second: set[str]) -> bool:
    return bool(first and second) and first.isdisjoint(second)


def by_name_and_year(name: NameMatch, gap: int | None, *, is_confirmed: bool) -> Certainty:
    """`is_confirmed` means that they share a director or an actor. So do a film and its sequel."""
    if gap == MOST_YEARS_APART:
        least = NameMatch.VARIANT if is_confirmed else NameMatch.SAME
        return Certainty.POSSIBLE if name >= least else Certainty.DIFFERENT
    if name >= NameMatch.SHORT_VARIANT and is_confirmed:
        return Certainty.SURE
    if name >= NameMatch.VARIANT:
        return Certainty.SURE if gap == 0 else Certainty.LIKELY
    if gap == 0:
        return Certainty.LIKELY if name >= NameMatch.PART else Certainty.POSSIBLE
    return Certainty.POSSIBLE if name == NameMatch.SHORT_VARIANT or is_confirmed else Certainty.DIFFERENT


def match_names(new: Description, known: Description) -> NameMatch:
    return max((match_titles(*pair) for pair in product(new.titles, known.titles)), default=NameMatch.NONE)


def match_titles(new: Title, known: Title) -> NameMatch:
    if new.folded == known.folded and new.is_emphatic == known.is_emphatic:
        return NameMatch.SAME
    if new.plain == known.plain and len({new.article, known.article} - {""}) > 1:
        return NameMatch.FRAGMENT
    if new.folded == known.folded or new.plain == known.plain:
        return NameMatch.VARIANT if min(new.words, known.words) > 1 else NameMatch.SHORT_VARIANT
    if new.stem == known.stem and {new.instalment, known.instalment} == {0, 1}:
        return NameMatch.PART
    if new.plain in known.heads or new.plain in known.tails:
        return NameMatch.PART if new.words > 1 else NameMatch.FRAGMENT
    if known.plain in new.tails:
        return NameMatch.PART if known.words > 1 else NameMatch.FRAGMENT
    if known.plain in new.heads:
        # A known title with a new subtitle is often a sequel or a companion piece, unless it is numbered.
        return NameMatch.PART if known.instalment else NameMatch.FRAGMENT
    # 加勒比海盗2 is one film, however its subtitle is translated.
    return NameMatch.PART if any(read_title(head).instalment for head in new.heads & known.heads) else NameMatch.NONE


def may_be_retranslated(new: Description, known: Description) -> bool:
    """Whether they have like Chinese titles, with the same numbers in them."""
    ours, theirs = ([title.plain for title in one.titles if is_chinese(title.plain)] for one in (new, known))
    return any(
        NUMBER.findall(one) == NUMBER.findall(other) and SequenceMatcher(None, one, other).ratio() >= ALIKE_TITLES
        for one, other in product(ours, theirs)
    )


def have_different_subtitles(new: Description, known: Description) -> bool:
    """As the parts of a trilogy have, which may share another name."""
    siblings = [(one, other) for one, other in product(new.titles, known.titles) if one.heads & other.heads]
    return bool(siblings) and not any(match_titles(*pair) for pair in siblings)


def years_apart(first: Description, second: Description) -> int | None:
    return abs(first.year - second.year) if first.year and second.year else None


def length_ratio(first: Description, second: Description) -> float:
    if not (first.minutes and second.minutes):
        return 1
    return min(first.minutes, second.minutes) / max(first.minutes, second.minutes)


def are_different_works(first: Description, second: Description) -> bool:
    """A series and its film, a short and the feature made from it, or a film and its sequel."""
    if first.kind and second.kind and first.kind != second.kind:
        return True
    return length_ratio(first, second) < ANOTHER_FILM or is_sequel(first, second) or is_sequel(second, first)


def is_sequel(later: Description, earlier: Description) -> bool:
    """Within one year only the main title counts, because other names may number a franchise differently."""
    for title in later.titles[: 1 if later.year == earlier.year else None]:
        if title.instalment > 1:
            numbers = {other.instalment for other in earlier.titles if other.stem == title.stem}
            if numbers and title.instalment not in numbers:
                return True
    return False


def same_people(first: Iterable[str], second: Iterable[str]) -> bool | None:
    """True if they have someone in common. None if that cannot be told, as between two scripts."""
    pairs = [(one, other) for one, other in product(first, second) if is_chinese(one) == is_chinese(other)]
    if any(name_words(one) == name_words(other) or fold(one) == fold(other) for one, other in pairs):
        return True
    return False if pairs and not any(may_be_one_person(*pair) for pair in pairs) else None


@lru_cache(maxsize=50_000)
def name_words(name: str) -> frozenset[str]:
    """In no order, since Wong Kar-wai is also Kar-Wai Wong."""
    return frozenset(words_of(name))


def may_be_one_person(first: str, second: str) -> bool:
    """A surname alone, or another transliteration."""
    ours, theirs = name_words(first), name_words(second)
    if ours <= theirs or theirs <= ours or sorted(fold(first)) == sorted(fold(second)):
        return True
    return SequenceMatcher(None, fold(first), fold(second)).ratio() >= ALIKE_NAMES
