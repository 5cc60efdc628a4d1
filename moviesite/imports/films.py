"""Put an operator's films in the catalogue. What a film lacks is filled in; what it has is never replaced."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db import transaction

from moviesite.bulk import batches, insert_rows
from moviesite.catalog.indexing import index_names
from moviesite.catalog.models import Alias, Country, Film, Genre, OutsideId, Person
from moviesite.catalog.names import fold
from moviesite.imports.matching import Candidate, Matcher
from moviesite.imports.rows import FilmRow, Name

FILMS_PER_BATCH = 5000
LabelModel = type[Genre] | type[Country] | type[Person]
LABELS: dict[str, LabelModel] = {"genres": Genre, "countries": Country, "directors": Person, "cast": Person}
FACTS = ["title_en", "title_zh", "original_title", "year", "summary_en", "summary_zh"]


@dataclass
class StoredFilms:
    ids: dict[FilmRow, int] = field(default_factory=dict)
    ambiguous: dict[FilmRow, list[Film]] = field(default_factory=dict)
    added: int = 0


def store_films(rows: Iterable[FilmRow], *, add_ambiguous: bool = False) -> StoredFilms:
    """A row is left out if it is ambiguous, or has only an id that the catalogue does not know."""
    stored = StoredFilms()
    # Rows that say most go first, so that a bare title cannot claim a film before its namesake is known.
    ordered = sorted(dict.fromkeys(rows), key=lambda row: (not row.names, not row.ids, not row.year))
    # Loose matches wait, or a row that is a year out could take a film from the row that names it exactly.
    loose = [row for batch in batches(ordered, FILMS_PER_BATCH) for row in store_batch(batch, stored, add_ambiguous)]
    for batch in batches(loose, FILMS_PER_BATCH):
        store_batch(batch, stored, add_ambiguous, take_loose=True)
    return stored


@transaction.atomic
def store_batch(
    rows: Sequence[FilmRow], stored: StoredFilms, add_ambiguous: bool, *, take_loose: bool = False
) -> list[FilmRow]:
    """Return the rows that were put off."""
    matcher, additions, put_off = Matcher(rows), Additions(), []
    matched: dict[FilmRow, Film] = {}
    for row in rows:
        found, is_loose = matcher.find(row)
        if len(found) > 1 and add_ambiguous:
            # A film with no id is the one that this row was given last time.
            found = sorted(
                (one for one in found if not one.ids and one.film.year == row.year), key=lambda one: one.film.pk or 0
            )[-1:]
        if is_loose and not take_loose:
            put_off.append(row)
        elif len(found) > 1:
            stored.ambiguous[row] = [candidate.film for candidate in found]
        elif found or row.names:
            candidate = found[0] if found else Candidate(Film())
            additions.fill_in(candidate, row, matcher)
            matched[row] = candidate.film
    stored.added += additions.save()
    stored.ids.update((row, film.pk) for row, film in matched.items())
    for relation in LABELS:
        add_labels(relation, {film.pk: names for row, film in matched.items() if (names := getattr(row, relation))})
    return put_off


@dataclass
class Additions:
    changed: dict[Candidate, None] = field(default_factory=dict)  # an ordered set
    aliases: list[tuple[Film, str]] = field(default_factory=list)
    ids: list[tuple[Film, str, str]] = field(default_factory=list)

    def fill_in(self, candidate: Candidate, row: FilmRow, matcher: Matcher) -> None:
        film = candidate.film
        for fact, value in zip(FACTS, (*row.title, row.original_title, row.year, *row.summary), strict=True):
            if value and not getattr(film, fact):
                setattr(film, fact, value)
                self.changed[candidate] = None
        for name in row.names:
            if (key := fold(name)) not in candidate.keys:
                matcher.add_key(candidate, key)
                self.changed[candidate] = None
                if name not in (film.title_en, film.title_zh, film.original_title):
                    self.aliases.append((film, name))
        for outside_id in row.ids:
            if outside_id not in matcher.by_id and not candidate.conflicts_with([outside_id]):
                matcher.add_id(candidate, outside_id)
                self.ids.append((film, *outside_id))

    def save(self) -> int:
        """Return how many films are new."""
        films = [candidate.film for candidate in self.changed]
        new = [film for film in films if film.pk is None]
        old = [film for film in films if film.pk is not None]
        Film.objects.bulk_create(new)
        Film.objects.bulk_create(old, update_conflicts=True, unique_fields=["id"], update_fields=FACTS)
        insert_rows(Alias, ["film_id", "name"], [(film.pk, name) for film, name in self.aliases])
        insert_rows(OutsideId, ["film_id", "source", "value"], [(film.pk, *outside) for film, *outside in self.ids])
        index_names(film.pk for film in films)
        return len(new)


def add_labels(relation: str, names_by_film: dict[int, tuple[Name, ...]]) -> None:
    model, through = LABELS[relation], getattr(Film, relation).through
    labelled = set(through.objects.filter(film__in=names_by_film).values_list("film", flat=True))
    wanted = [(film_id, name) for film_id, names in names_by_film.items() if film_id not in labelled for name in names]
    ids = label_ids(model, [name for _, name in wanted])
    pairs = dict.fromkeys((film_id, ids[name]) for film_id, name in wanted)
    insert_rows(through, ["film_id", f"{model._meta.model_name}_id"], pairs)


def label_ids(model: LabelModel, names: Sequence[Name]) -> dict[Name, int]:
    if not names:
        return {}
    known = {fold(name): pk for pk, *both in model.objects.values_list("pk", "name_en", "name_zh") for name in both}
    ids = {}
    for name in dict.fromkeys(names):
        keys = [fold(text) for text in name if text]
        found = next((known[key] for key in keys if key in known), None)
        ids[name] = found or model.objects.create(name_en=name.english, name_zh=name.chinese).pk
        known.update(dict.fromkeys(keys, ids[name]))
    return ids
