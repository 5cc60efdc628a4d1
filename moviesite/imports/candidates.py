"""Films of the catalogue and rows of a file, described alike so that they can be compared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from moviesite.catalog.countries import country_key
from moviesite.catalog.genres import OFFERED
from moviesite.catalog.likeness import Description
from moviesite.catalog.models import Alias, Authority, Film, OutsideId
from moviesite.catalog.provenance import recorded_facts
from moviesite.catalog.titles import read_title
from moviesite.db.bulk import batches
from moviesite.imports.rows import FilmRow


@dataclass(eq=False)
class Candidate:
    """A film in the catalogue or, while it has no key, one that this import will add."""

    film: Film
    names: list[str] = field(default_factory=list)
    ids: set[tuple[str, str]] = field(default_factory=set)
    directors: list[tuple[str, str]] = field(default_factory=list)  # (English, Chinese), like the next three
    cast: list[tuple[str, str]] = field(default_factory=list)
    countries: list[tuple[str, str]] = field(default_factory=list)
    genres: list[tuple[str, str]] = field(default_factory=list)
    corrected: set[str] = field(default_factory=set)  # the facts that an admin has set or emptied

    @property
    def keys(self) -> set[str]:
        return {read_title(name).folded for name in self.names}

    @property
    def sources(self) -> frozenset[str]:
        return frozenset(source for source, _value in self.ids)

    def conflicts_with(self, ids: Sequence[tuple[str, str]]) -> bool:
        """Two different ids of one kind are two films."""
        sources = self.sources
        return any(source in sources and (source, value) not in self.ids for source, value in ids)

    def describe(self) -> Description:
        return describe(self, self.film, self.film.kind if self.film.kind_is_certain else "")


def describe(labelled: Candidate | FilmRow, facts: Film | FilmRow, kind: str) -> Description:
    return Description(
        [read_title(name) for name in labelled.names],
        facts.year,
        facts.minutes,
        kind,
        {name for person in labelled.directors for name in person if name},
        {name for person in labelled.cast for name in person if name},
        {key for country in labelled.countries if (key := country_key(*country))},
        {english for english, _chinese in labelled.genres if english in OFFERED},
    )


def describe_row(row: FilmRow) -> Description:
    return describe(row, row, row.kind)


def load_candidates(film_ids: Iterable[int], relations: Iterable[str]) -> dict[int, Candidate]:
    """`relations` says which of directors, cast, countries and genres to read."""
    candidates: dict[int, Candidate] = {}
    columns = {relation: getattr(Film, relation).field.m2m_reverse_field_name() for relation in relations}
    for batch in batches(sorted(film_ids)):
        for film in Film.objects.filter(pk__in=batch):
            titles = [film.title_en, film.title_zh, film.original_title]
            candidates[film.pk] = Candidate(film, list(filter(None, titles)))
        for film_id, name in Alias.objects.filter(film__in=batch).values_list("film", "name"):
            candidates[film_id].names.append(name)
        for film_id, source, value in OutsideId.objects.filter(film__in=batch).values_list("film", "source", "value"):
            candidates[film_id].ids.add((source, value))
        for film_id, facts in recorded_facts(batch).items():
            candidates[film_id].corrected = {fact for fact, source in facts.items() if source == Authority.ADMIN}
        for relation, column in columns.items():
            links = getattr(Film, relation).through.objects.filter(film__in=batch)
            for film_id, english, chinese in links.values_list("film", f"{column}__name_en", f"{column}__name_zh"):
                getattr(candidates[film_id], relation).append((english, chinese))
    return candidates
