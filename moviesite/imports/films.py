"""Put a file's films in the catalogue. What a film lacks is filled in; what it has is never replaced."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from moviesite.catalog.indexing import index_names
from moviesite.catalog.models import Alias, Film, NameChange, OutsideId, Person, Source
from moviesite.catalog.names import fold
from moviesite.catalog.provenance import ALIASES, IDS
from moviesite.db.bulk import batches, insert_rows
from moviesite.db.pacing import with_pauses
from moviesite.imports.candidates import Candidate
from moviesite.imports.contributions.listing import adopt
from moviesite.imports.labels import LABELS, Labeller
from moviesite.imports.matching import COMPARED_LABELS, Found, Matcher
from moviesite.imports.rows import FilmRow, Name

# The catalogue is read once for a batch. The write lock is held only to save a part of it.
FILMS_PER_BATCH, FILMS_PER_SAVE = 2500, 200
TRIES_WITHOUT_LOCK = 3
FACTS = ["title_en", "title_zh", "original_title", "year", "summary_en", "summary_zh", "minutes"]


def title_of(film: FilmRow) -> str:
    title = film.names[0] if film.names else film.ids[0][1]
    return f"{title} ({film.year})" if film.year else title


def catalogue_version() -> tuple[object, ...]:
    """It changes when a film or a person is added, edited or deleted, and when a film gains an id."""
    return NameChange.objects.values_list("pk", "token").last(), OutsideId.objects.values_list("pk").last()


class StoredFilms:
    """Stores an operator's rows, which may fill in any film."""

    # What matching changes, and so what is put back if the catalogue has changed before the matches are saved.
    TENTATIVE: tuple[str, ...] = ("ambiguous", "uncertain", "kept_apart", "added")

    def __init__(self, *, add_ambiguous: bool = False) -> None:
        self.add_ambiguous = add_ambiguous
        self.ids: dict[FilmRow, int] = {}
        self.ambiguous: dict[FilmRow, list[Film]] = {}
        self.uncertain: dict[FilmRow, Film] = {}  # rows that were joined to a film that is only likely
        self.kept_apart: dict[FilmRow, Film] = {}  # rows that became a new film, with the one that they resemble
        self.added = 0
        self.labeller = Labeller()
        self.version: tuple[object, ...] = ()  # of the catalogue, when it was last read or saved

    def store(self, rows: Iterable[FilmRow]) -> None:
        """A row is left out if it is ambiguous, or has only an id that the catalogue does not know."""
        ordered = sorted(dict.fromkeys(rows), key=self.precedence)
        # Loose matches wait, or a row that is a year out could take a film from the row that names it exactly.
        loose = [row for batch in batches(ordered, FILMS_PER_BATCH) for row in self.store_batch(batch)]
        for batch in batches(loose, FILMS_PER_BATCH):
            self.store_batch(batch, take_loose=True)

    def precedence(self, row: FilmRow) -> tuple[int, ...]:
        """Rows that say most go first, so that a bare title cannot claim a film before its namesake is known."""
        return not row.names, not row.ids, not row.year

    def store_batch(self, rows: Sequence[FilmRow], *, take_loose: bool = False) -> list[FilmRow]:
        """Return the rows that were put off."""
        put_off, matcher = [], None
        for start in with_pauses(range(0, len(rows), FILMS_PER_SAVE)):
            part = rows[start : start + FILMS_PER_SAVE]
            for _try in range(TRIES_WITHOUT_LOCK):
                matcher = matcher or self.read_catalogue(rows[start:])
                if (left := self.store_part(part, matcher, take_loose=take_loose)) is not None:
                    break
                matcher = None
            else:
                # Others keep changing the catalogue, so they have to wait for this part.
                with transaction.atomic():
                    left = self.store_part(part, self.read_catalogue(part), take_loose=take_loose)
            put_off += left or []
        return put_off

    def read_catalogue(self, rows: Sequence[FilmRow]) -> Matcher:
        if (version := catalogue_version()) != self.version:
            self.version, self.labeller = version, Labeller()
        if any(row.directors or row.cast for row in rows):
            self.labeller.stored(Person)  # On a large site this takes too long to do under the write lock.
        return self.matcher_for(rows)

    def store_part(self, rows: Sequence[FilmRow], matcher: Matcher, *, take_loose: bool) -> list[FilmRow] | None:
        """Return the rows that were put off, or None, with nothing stored, if the matcher is out of date."""
        before, additions = {name: copy(getattr(self, name)) for name in self.TENTATIVE}, Additions()
        matched, put_off = self.match(rows, matcher, additions, take_loose=take_loose)
        with transaction.atomic():
            if catalogue_version() != self.version:
                vars(self).update(before)
                return None
            self.save(matched, additions)
            self.version = catalogue_version()
        return put_off

    def match(
        self, rows: Sequence[FilmRow], matcher: Matcher, additions: "Additions", *, take_loose: bool
    ) -> tuple[dict[FilmRow, Film], list[FilmRow]]:
        """Each row's film, and the rows that were put off. Nothing is stored."""
        put_off = []
        matched: dict[FilmRow, Film] = {}
        for row in rows:
            found = self.find(row, matcher)
            if found.is_loose and not take_loose:
                put_off.append(row)
            elif self.is_ambiguous(found):
                self.ambiguous[row] = [candidate.film for candidate in found.choices]
            elif found.candidates or row.names:
                candidate = found.candidates[0] if found.candidates else self.new_candidate(row, matcher)
                if found.is_loose and found.choices:
                    (self.uncertain if found.candidates else self.kept_apart)[row] = found.choices[0].film
                self.take(candidate, row, matcher, additions)
                matched[row] = candidate.film
        return matched, put_off

    def save(self, matched: dict[FilmRow, Film], additions: "Additions") -> None:
        new = additions.save()
        self.added += len(new)
        self.ids.update((row, film.pk) for row, film in matched.items())
        self.record(matched, new)
        # Douban writes names in full, and its 林奇 is not 大卫·林奇.
        typed = {name for row in additions.rows if Source.DOUBAN not in dict(row.ids) for name in row.directors}
        for relation in LABELS:
            self.labeller.add(relation, additions.labels(relation), typed)

    def matcher_for(self, rows: Sequence[FilmRow]) -> Matcher:
        return Matcher(rows)

    def is_ambiguous(self, found: Found) -> bool:
        """An operator cannot be asked, so a row that only resembles a film becomes a new one, and is reported."""
        return len(found.candidates) > 1

    def find(self, row: FilmRow, matcher: Matcher) -> Found:
        found = matcher.find(row)
        if len(found.candidates) > 1 and self.add_ambiguous:
            # A film with no id is the one that this row was given last time.
            bare = (one for one in found.candidates if not one.ids and one.film.year == row.year)
            return Found(sorted(bare, key=lambda one: one.film.pk or 0)[-1:], found.certainty)
        return found

    def new_candidate(self, row: FilmRow, matcher: Matcher) -> Candidate:
        """An unlisted film counts as added, so that the report gives no sign of it."""
        if (twin := matcher.unlisted_twin(row)) is None:
            return Candidate(self.new_film())
        matcher.hidden.remove(twin.film.pk)
        self.added += 1
        return twin

    def new_film(self) -> Film:
        return Film()

    def take(self, candidate: Candidate, row: FilmRow, matcher: Matcher, additions: "Additions") -> None:
        additions.fill_in(candidate, row, matcher)

    def record(self, matched: dict[FilmRow, Film], new: list[Film]) -> None:
        # From now on they are the site's, whoever added them.
        known = {film.pk for film in matched.values()}.difference(film.pk for film in new)
        adopt(known)

    def why_unmatched(self, row: FilmRow) -> str:
        if row not in self.ambiguous:
            return _("It has no title, and its id is not in the catalogue.")
        return _("It could be any of these films: %(films)s. Add its year or IMDb id.") % {"films": self.choices(row)}

    def choices(self, row: FilmRow) -> str:
        return "; ".join(sorted(map(str, self.ambiguous[row])))


def store_films(rows: Iterable[FilmRow], *, add_ambiguous: bool = False) -> StoredFilms:
    stored = StoredFilms(add_ambiguous=add_ambiguous)
    stored.store(rows)
    return stored


@dataclass
class Additions:
    rows: dict[FilmRow, Candidate] = field(default_factory=dict)
    changed: dict[Candidate, None] = field(default_factory=dict)  # an ordered set
    aliases: list[tuple[Film, str]] = field(default_factory=list)
    ids: list[tuple[Film, str, str]] = field(default_factory=list)

    def fill_in(self, candidate: Candidate, row: FilmRow, matcher: Matcher) -> None:
        """What an admin has corrected or emptied stays as it is."""
        self.rows[row] = candidate
        self.add_facts(candidate, row)
        self.add_names(candidate, row)
        # Chosen before any is added, because a film that was once two has two ids of one kind.
        for outside_id in [one for one in row.ids if not candidate.conflicts_with([one])]:
            if outside_id not in matcher.by_id and IDS not in candidate.corrected:
                matcher.add_id(candidate, outside_id)
                self.ids.append((candidate.film, *outside_id))
        for relation in COMPARED_LABELS:
            if not getattr(candidate, relation):
                setattr(candidate, relation, list(getattr(row, relation)))
        matcher.index(candidate)

    def add_facts(self, candidate: Candidate, row: FilmRow) -> None:
        film, values = candidate.film, (*row.title, row.original_title, row.year, *row.summary, row.minutes)
        for fact, value in zip(FACTS, values, strict=True):
            if value and not getattr(film, fact) and fact not in candidate.corrected:
                setattr(film, fact, value)
                self.changed[candidate] = None
        if row.kind and not film.kind_is_certain:
            film.kind, film.kind_is_certain = row.kind, True
            self.changed[candidate] = None

    def add_names(self, candidate: Candidate, row: FilmRow) -> None:
        film, keys = candidate.film, candidate.keys
        for name in row.names:
            is_title = name in (film.title_en, film.title_zh, film.original_title)
            if fold(name) not in keys and (is_title or ALIASES not in candidate.corrected):
                keys.add(fold(name))
                candidate.names.append(name)
                self.changed[candidate] = None
                if not is_title:
                    self.aliases.append((film, name))

    def labels(self, relation: str) -> dict[int, tuple[Name, ...]]:
        """By film, once they are saved."""
        open_rows = ((row, one) for row, one in self.rows.items() if relation not in one.corrected)
        return {one.film.pk: names for row, one in open_rows if (names := getattr(row, relation))}

    def save(self) -> list[Film]:
        """Return the films that are new."""
        films = [candidate.film for candidate in self.changed]
        new = [film for film in films if film.pk is None]
        old = [film for film in films if film.pk is not None]
        Film.objects.bulk_create(new)
        columns = [*FACTS, "kind", "kind_is_certain"]
        Film.objects.bulk_create(old, update_conflicts=True, unique_fields=["id"], update_fields=columns)
        insert_rows(Alias, ["film_id", "name"], [(film.pk, name) for film, name in self.aliases])
        insert_rows(OutsideId, ["film_id", "source", "value"], [(film.pk, *outside) for film, *outside in self.ids])
        index_names(film.pk for film in films)
        return new
