"""Each process keeps the names in memory, and checks `NameChange` before every search."""

import copy
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet
from numpy.typing import NDArray

from moviesite.catalog.models import Film, NameChange, Person, Viewer
from moviesite.catalog.search.segment import NO_MATCH, Closeness, Segment
from moviesite.db.bulk import collector_paused, integer_columns
from moviesite.db.sql import run

MOST_RECENT_ENTRIES = 2000


class Version(NamedTuple):
    changes: int
    last: int
    tokens: int


@dataclass
class Index:
    """A base segment with every name, and a small second segment with the entries that have changed since."""

    version: Version
    base: Segment
    changed: frozenset[int] = frozenset()

    def __post_init__(self) -> None:
        self.segments = segments = [self.base, Segment(self.changed)] if self.changed else [self.base]
        self.outdated = np.flatnonzero(np.isin(self.base.entries, list(self.changed)))
        self.entries = np.concatenate([segment.entries for segment in segments])
        self.years = np.concatenate([segment.years for segment in segments])
        self.credits = np.concatenate([segment.credits for segment in segments])
        self.hidden = self.hidden_now()

    def with_current_listing(self) -> Self:
        """A new name can wait. Hiding a film that is no longer listed cannot."""
        index = copy.copy(self)
        index.hidden = self.hidden_now()
        return index

    def hidden_now(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.entries, unlisted_entries()))

    def seen_by(self, viewer: Viewer) -> Self:
        """With the viewer's own unlisted films, and their people."""
        if not (len(self.hidden) and viewer.is_authenticated):
            return self
        own, index = Film.objects.unlisted().visible_to(viewer), copy.copy(self)
        shown = entries_of(own, Person.objects.of_films(own))
        index.hidden = self.hidden[~np.isin(self.entries[self.hidden], shown)]
        return index

    def closeness(self, matcher: Callable[[Segment, str], Closeness], query: str) -> Closeness:
        closeness = np.concatenate([matcher(segment, query) for segment in self.segments])
        closeness[self.outdated] = closeness[self.hidden] = NO_MATCH
        return closeness


def unlisted_entries() -> NDArray[np.int64]:
    films = Film.objects.unlisted()
    credited = Person.objects.of_films(films)
    return entries_of(films, credited.exclude(pk__in=credited.visible_to(AnonymousUser())))


def entries_of(films: QuerySet[Film], people: QuerySet[Person]) -> NDArray[np.int64]:
    [film_ids], [person_ids] = (integer_columns(rows.values_list("pk")) for rows in (films, people))
    return np.concatenate([film_ids, -person_ids])


_rebuilding = threading.Lock()
_index: Index | None = None


def current_index() -> Index:
    """While one search reads every name again, the others make do with the names as they were."""
    global _index
    # The version is read first, so that a change made while the names are loading is picked up next time.
    [totals] = run(f"SELECT COUNT(*), MAX(id), SUM(token) FROM {NameChange._meta.db_table}")
    version, known = Version(*(total or 0 for total in totals)), _index
    if known and known.version == version:
        return known
    if known and (index := caught_up(known, version)):
        _index = index
        return index
    if known and _rebuilding.locked():
        return known.with_current_listing()
    with _rebuilding, collector_paused():
        if _index is None or _index.version != version:
            _index = Index(version, Segment())
        return _index


def caught_up(index: Index, version: Version) -> Index | None:
    """None if too much has changed, or if the log is not the one that the index knew with rows added at its end."""
    known = index.version
    rows = NameChange.objects.filter(pk__gt=known.last, pk__lte=version.last).values_list(
        "film_id", "person_id", "token"
    )
    if version.changes - known.changes > MOST_RECENT_ENTRIES:
        return None
    if (known.changes + len(rows), known.tokens + sum(token for *_, token in rows)) != (
        version.changes,
        version.tokens,
    ):
        return None
    changed = index.changed | {film_id or -(person_id or 0) for film_id, person_id, _token in rows}
    return None if 0 in changed or len(changed) > MOST_RECENT_ENTRIES else Index(version, index.base, changed)
