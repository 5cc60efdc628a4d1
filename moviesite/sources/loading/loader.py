"""Match a source's rows to the site's films, join the twins among those, and add the rest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction

from moviesite.catalog.models import Authority, Film, LoadedRow
from moviesite.catalog.provenance import FACTS, Facts
from moviesite.db.bulk import batches, collector_paused, insert_rows
from moviesite.imports.contributions.listing import adopt
from moviesite.imports.labels import Labeller
from moviesite.imports.members.records import digest
from moviesite.imports.rows import FilmRow
from moviesite.merging.duplicates import best_first
from moviesite.merging.films import is_an_import_running, join_films
from moviesite.sources.loading.claims import claim_films
from moviesite.sources.loading.keys import row_key
from moviesite.sources.loading.writing import Change, write_facts
from recommender.services.reference import summarise_reference_sets

ROWS_PER_BATCH = 1000

Report = Callable[[int, int], object]  # rows done, and rows in all


@dataclass
class Loaded:
    """An unlisted film counts as added and never as joined, so that the figures give no sign of it."""

    ids: dict[FilmRow, int] = field(default_factory=dict)
    added: int = 0
    updated: int = 0
    joined: int = 0
    deleted: int = 0  # rows left out, because an admin deleted their films
    put_off: int = 0  # twins that the next load will join, because an import was running
    doubtful: list[FilmRow] = field(default_factory=list)  # added, though the site may have had them


def load_films(rows: Iterable[FilmRow], source: Authority, report: Report | None = None) -> Loaded:
    return Loader(source).load(rows, report)


class Loader:
    """It reads the site's people once, so keep one for a run of loads."""

    def __init__(self, source: Authority, sources_by_row: Mapping[FilmRow, Facts] | None = None) -> None:
        """`sources_by_row` is for rows whose facts come from several sources."""
        self.sources: Facts = dict.fromkeys(FACTS, source)
        self.sources_by_row = sources_by_row or {}
        self.labeller = Labeller()

    def load(self, rows: Iterable[FilmRow], report: Report | None = None) -> Loaded:
        # By year, so that namesakes which could claim one film meet in one batch.
        ordered = sorted((row for row in rows if row.names), key=lambda row: row.year or 0)
        loaded, done = Loaded(), 0
        for batch in batches(ordered, ROWS_PER_BATCH):
            with collector_paused():
                joined_references = self.load_batch(batch, loaded)
            if joined_references:
                summarise_reference_sets()
            done += len(batch)
            if report:
                report(done, len(ordered))
        return loaded

    @transaction.atomic
    def load_batch(self, batch: Sequence[FilmRow], loaded: Loaded) -> bool:
        """Return whether two films with reference ratings were joined."""
        rows = {row_key(row): row for row in batch}
        earlier = LoadedRow.objects.in_bulk(rows, field_name="key")
        deleted = {key for key, one in earlier.items() if one.film_id is None}
        loaded.deleted += len(deleted)
        rows = {key: row for key, row in rows.items() if key not in deleted}
        claims = claim_films(rows, {key: one.film_id for key, one in earlier.items() if one.film_id})
        claimed = {film_id for claim in claims.values() for film_id in claim.films}
        unlisted = set(Film.objects.unlisted().filter(pk__in=claimed).values_list("pk", flat=True))
        twins = Twins(unlisted, loaded)
        film_ids = {key: twins.join(claim.films) for key, claim in claims.items() if claim.films}
        film_ids = {key: twins.successor(film_id) for key, film_id in film_ids.items()}
        adopt(set(film_ids.values()))
        known = Film.objects.in_bulk(film_ids.values())
        films = {key: known[film_ids[key]] if key in film_ids else Film() for key in rows}
        digests = {key: digest((row, self.sources_by_row.get(row))) for key, row in rows.items()}
        fresh = [key for key in rows if key not in earlier or earlier[key].digest != digests[key]]
        added = [key for key in fresh if unlisted.issuperset(claims[key].films)]
        loaded.added += len(added)
        loaded.updated += len(fresh) - len(added)
        loaded.doubtful += [rows[key] for key in added if claims[key].is_doubtful]
        # Of two rows with one film, the last speaks for it.
        changes = {
            film_ids.get(key, key): Change(films[key], rows[key], self.sources_by_row.get(rows[key], self.sources))
            for key in fresh
        }
        write_facts(list(changes.values()), self.labeller)
        records = [(key, films[key].pk, digests[key]) for key in fresh]
        insert_rows(LoadedRow, ["key", "film_id", "digest"], records, replacing_by=["key"])
        loaded.ids.update((row, films[key].pk) for row in batch if (key := row_key(row)) in films)
        return twins.joined_references


class Twins:
    """Joins the site's copies of one film, inside a batch's transaction."""

    def __init__(self, unlisted: set[int], loaded: Loaded) -> None:
        self.unlisted, self.loaded = unlisted, loaded
        self.may_join = not is_an_import_running()
        self.successors: dict[int, int] = {}
        self.joined_references = False

    def successor(self, film_id: int) -> int:
        return self.successor(self.successors[film_id]) if film_id in self.successors else film_id

    def join(self, film_ids: list[int]) -> int:
        """Return the film that stays."""
        if len(film_ids) == 1:
            return film_ids[0]
        kept, *others = sorted(best_first(map(self.successor, film_ids)), key=lambda film: film.pk in self.unlisted)
        listed = sum(film.pk not in self.unlisted for film in others)
        if not self.may_join:
            self.loaded.put_off += listed
            return kept.pk
        for gone in others:
            self.successors[gone.pk] = kept.pk
            self.joined_references |= join_films(kept, gone)
        self.loaded.joined += listed
        return kept.pk
