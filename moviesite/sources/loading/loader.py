"""Match a source's rows to the site's films, join the twins among those, and add the rest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from moviesite.catalog.models import Authority, Film, LoadedRow
from moviesite.catalog.provenance import FACTS, Facts
from moviesite.db.bulk import batches, collector_paused, insert_rows
from moviesite.db.statistics import refresh_statistics
from moviesite.imports.films import title_of
from moviesite.imports.labels import Labeller
from moviesite.imports.members.records import digest
from moviesite.imports.rows import FilmRow
from moviesite.sources.loading.claims import claim_films
from moviesite.sources.loading.keys import deleted_among, row_key
from moviesite.sources.loading.twins import Twins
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
    likely: list[tuple[FilmRow, str]] = field(default_factory=list)  # and the film that each was taken for

    def lines(self) -> list[str]:
        counts = {"added": self.added, "updated": self.updated, "joined": self.joined}
        lines = [_("Films added: %(added)d. Updated: %(updated)d. Twins joined: %(joined)d.") % counts]
        if self.deleted:
            lines.append(_("Left out, because an admin deleted them: %(count)d.") % {"count": self.deleted})
        if self.put_off:
            message = _("Twins not joined, because an import was running: %(count)d. Load again to join them.")
            lines.append(message % {"count": self.put_off})
        if self.doubtful:
            message = _("Added, though the site may have had them: %(count)d. See Likely duplicates in the admin.")
            lines.append(message % {"count": len(self.doubtful)})
        message = _("Not certain: %(row)s was taken for the site's %(film)s.")
        return [*(message % {"row": title_of(row), "film": film} for row, film in self.likely), *lines]


def load_films(rows: Iterable[FilmRow], source: Authority, report: Report | None = None) -> Loaded:
    return Loader(source).load(rows, report)


class Loader:
    """It reads the site's people once, so keep one for a run of loads."""

    def __init__(self, source: Authority, sources_by_row: Mapping[FilmRow, Facts] | None = None) -> None:
        """`sources_by_row` is for rows whose facts come from several sources."""
        self.sources: Facts = dict.fromkeys(FACTS, source)
        self.sources_by_row = sources_by_row or {}
        # Built-in films are well known, so a likely match is theirs. Wikidata's long tail is full of namesakes.
        self.takes_likely = source == Authority.BUILT_IN and not sources_by_row
        self.labeller = Labeller()

    def load(self, rows: Iterable[FilmRow], report: Report | None = None) -> Loaded:
        # By year, so that namesakes which could claim one film meet in one batch.
        ordered = sorted((row for row in rows if row.names), key=lambda row: row.year or 0)
        loaded, done, unsure = Loaded(), 0, []
        for batch in batches(ordered, ROWS_PER_BATCH):
            unsure += self.load_batch(batch, loaded, take_likely=False)
            done += len(batch)
            if report:
                report(done, len(ordered))
        # Last, so that no row takes a film from the one that surely names it.
        for batch in batches(unsure, ROWS_PER_BATCH):
            self.load_batch(batch, loaded, take_likely=True)
        refresh_statistics("catalog")
        return loaded

    @collector_paused()
    def load_batch(self, batch: Sequence[FilmRow], loaded: Loaded, *, take_likely: bool) -> list[FilmRow]:
        """Return the rows that must wait for likely matches to be taken."""
        rows = {row_key(row): row for row in batch}
        refresh_statistics("catalog")
        with transaction.atomic():
            found = LoadedRow.objects.exclude(film=None).filter(key__in=rows).values_list("key", "film", "digest")
            earlier = {key: film_id for key, film_id, _digest in found}
            deleted = deleted_among(rows).difference(earlier)
            loaded.deleted += len(deleted)
            claims = claim_films(
                {key: rows[key] for key in rows if key not in deleted}, earlier, take_likely=take_likely
            )
            may_wait = self.takes_likely and not take_likely
            unsure = [key for key, claim in claims.items() if claim.is_doubtful and may_wait]
            twins = Twins({key: claim for key, claim in claims.items() if not (claim.is_doubtful and may_wait)})
            digests = {key: digest((rows[key], self.sources_by_row.get(rows[key]))) for key in twins.claims}
            unchanged = {key for key, _film, old in found if old in (digests.get(key), LoadedRow.SUPERSEDED)}
            film_ids = twins.join_all()
            fresh = {key: rows[key] for key in twins.claims if key not in unchanged}
            count(fresh, twins, loaded)
            film_ids |= self.store(fresh, film_ids)
            records = [(key, film_ids[key], digests[key]) for key in fresh]
            insert_rows(LoadedRow, ["key", "film_id", "digest"], records, replacing_by=["key"])
        if twins.joined_references:
            summarise_reference_sets()  # It reads every set, which is too long for a transaction.
        loaded.ids.update((row, film_ids[key]) for row in batch if (key := row_key(row)) in film_ids)
        return [rows[key] for key in unsure]

    def store(self, rows: Mapping[str, FilmRow], film_ids: Mapping[str, int]) -> dict[str, int]:
        """Return each row's film, which is a new one if `film_ids` has none."""
        known = Film.objects.in_bulk([film_ids[key] for key in rows if key in film_ids])
        films = {key: known[film_ids[key]] if key in film_ids else Film() for key in rows}
        # Of two rows with one film, the last speaks for it.
        changes = {
            film_ids.get(key, key): Change(films[key], row, self.sources_by_row.get(row, self.sources))
            for key, row in rows.items()
        }
        write_facts(list(changes.values()), self.labeller)
        return {key: film.pk for key, film in films.items()}


def count(fresh: Mapping[str, FilmRow], twins: Twins, loaded: Loaded) -> None:
    loaded.joined += twins.joined
    loaded.put_off += twins.put_off
    for key, row in fresh.items():
        claim = twins.claims[key]
        if twins.unlisted.issuperset(claim.films):
            loaded.added += 1
        else:
            loaded.updated += 1
        if claim.is_doubtful:
            loaded.doubtful.append(row)
        if claim.is_likely:
            loaded.likely.append((row, str(Film.objects.get(pk=twins.successor(claim.films[0])))))
