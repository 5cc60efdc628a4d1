"""Which film a row means: by id, then by name and year, then by name and a year either side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from moviesite.catalog.models import Film, NameKey, OutsideId, Source
from moviesite.catalog.names import fold
from moviesite.db.bulk import batches
from moviesite.imports.rows import FilmRow


@dataclass(eq=False)
class Candidate:
    """A film in the catalogue or, while it has no key, one that this import will add."""

    film: Film
    keys: set[str] = field(default_factory=set)
    ids: set[tuple[str, str]] = field(default_factory=set)

    def conflicts_with(self, ids: Sequence[tuple[str, str]]) -> bool:
        """Two different ids of one kind are two films."""
        sources = {source for source, _ in self.ids}
        return any(source in sources and (source, value) not in self.ids for source, value in ids)


class Found(NamedTuple):
    candidates: list[Candidate]  # none means a new film, and several an ambiguous row
    is_loose: bool = False  # the year is one out, or unknown
    is_contested: bool = False  # another row has as good a claim, so that even one candidate is ambiguous


class Matcher:
    """Holds only the part of the catalogue that the given rows could mean."""

    def __init__(self, rows: Sequence[FilmRow], member_id: int | None = None) -> None:
        """Unlisted films are hidden, except this member's own."""
        self.hidden: set[int] = set()
        self.by_pk: dict[int, Candidate] = {}
        self.by_id: dict[tuple[str, str], Candidate] = {}
        self.by_key: defaultdict[str, set[Candidate]] = defaultdict(set)
        for batch in batches(sorted(related_films(rows))):
            self.by_pk.update((pk, Candidate(film)) for pk, film in Film.objects.in_bulk(batch).items())
            if unlisted := [pk for pk in batch if not self.by_pk[pk].film.listed]:
                own = Film.objects.open_to(member_id).filter(pk__in=unlisted).values_list("pk", flat=True)
                self.hidden.update(set(unlisted).difference(own))
            for film_id, key in NameKey.objects.filter(film__in=batch).values_list("film", "key"):
                self.add_key(self.by_pk[film_id], key)
            outside_ids = OutsideId.objects.filter(film__in=batch)
            for film_id, source, value in outside_ids.values_list("film", "source", "value"):
                self.add_id(self.by_pk[film_id], (source, value))

    def add_key(self, candidate: Candidate, key: str) -> None:
        candidate.keys.add(key)
        self.by_key[key].add(candidate)

    def add_id(self, candidate: Candidate, outside_id: tuple[str, str]) -> None:
        candidate.ids.add(outside_id)
        self.by_id[outside_id] = candidate

    def find(self, row: FilmRow) -> Found:
        """Among the films that are not hidden."""
        return self.find_among(row, hidden=False)

    def unlisted_twin(self, row: FilmRow) -> Candidate | None:
        """The hidden film that a row with no other film surely means. Nobody can be asked about it."""
        found, is_loose, _is_contested = self.find_among(row, hidden=True) if self.hidden else Found([])
        return min(found, key=lambda one: one.film.pk) if found and not is_loose else None

    def find_among(self, row: FilmRow, *, hidden: bool) -> Found:
        keys = set(map(fold, row.names))
        for trust, outside_id in enumerate(row.ids):
            found = self.by_id.get(outside_id)
            if found is None or (found.film.pk in self.hidden) != hidden or found.conflicts_with(row.ids[:trust]):
                continue
            # Each MovieLens set numbers its films afresh, so that id alone proves nothing.
            if outside_id[0] != Source.MOVIELENS or keys & found.keys:
                return Found([found])
        named = [one for one in set().union(*(self.by_key[key] for key in keys)) if not one.conflicts_with(row.ids)]
        named = [one for one in named if (one.film.pk in self.hidden) == hidden]
        if exact := [one for one in named if one.film.year == row.year]:
            return Found(exact)
        near = [one for one in named if not (row.year and one.film.year) or abs(row.year - one.film.year) == 1]
        return Found(near, is_loose=bool(near))


def related_films(rows: Sequence[FilmRow]) -> set[int]:
    film_ids: set[int] = set()
    for keys in batches({fold(name) for row in rows for name in row.names}):
        film_ids.update(NameKey.objects.filter(key__in=keys).values_list("film", flat=True))
    for source in Source.values:
        for values in batches({value for row in rows for kind, value in row.ids if kind == source}):
            film_ids.update(OutsideId.objects.filter(source=source, value__in=values).values_list("film", flat=True))
    return film_ids
