"""Which film here each of Jellyfin's is, by the rules of an operator's import."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Film, Source
from moviesite.db.bulk import batches
from moviesite.imports.contributions.listing import adopt
from moviesite.imports.films import FILMS_PER_BATCH, StoredFilms, store_films, title_of
from moviesite.imports.matching import Matcher
from moviesite.imports.readers.ids import ID_READERS
from moviesite.imports.rows import FilmRow, Name
from moviesite.sources.jellyfin.models import Item
from moviesite.sources.jellyfin.replies import Movie

Outcome = Item.Outcome
# Keys of `ProviderIds` in lower case, the most trusted first. Douban's come from a plugin.
PROVIDERS = {"imdb": Source.IMDB.value, "doubanid": Source.DOUBAN.value, "tmdb": Source.TMDB.value}


class Match(NamedTuple):
    item: Item
    film_id: int | None


def row_of(movie: Movie) -> FilmRow:
    """Only what names the film. Jellyfin's other facts are mostly TMDB's, on which the recommender may not train."""
    given = {provider.lower(): value for provider, value in (movie.provider_ids or {}).items() if value}
    ids = ((source, ID_READERS[source](given.get(provider, ""))) for provider, source in PROVIDERS.items())
    year = movie.production_year
    return FilmRow(
        Name.of(movie.name or ""),
        year if year and FIRST_YEAR <= year <= LAST_YEAR else None,
        tuple((source, value) for source, value in ids if value),
        original_title=movie.original_title or "",
        kind=Film.Kind.FILM.value,
    )


def match_movies(movies: Sequence[Movie], deleted: Collection[str]) -> list[Match]:
    """Adds the films that the site lacks, but none without an id, which may be a home video, or that is `deleted`."""
    rows = {movie.id: row_of(movie) for movie in movies}
    to_store = {key: row for key, row in rows.items() if row.ids and key not in deleted}
    stored = store_films(to_store.values())
    matches = [stored_match(key, row, stored) for key, row in to_store.items()]
    for keys in batches((key for key in rows if key not in to_store), FILMS_PER_BATCH):
        matcher = Matcher([rows[key] for key in keys])
        sure = [sure_match(key, rows[key], matcher, is_deleted=key in deleted) for key in keys]
        for film_ids in batches(match.film_id for match in sure if match.film_id):
            adopt(film_ids)  # or a film that a member imported would go with their last mark
        matches += sure
    return matches


def stored_match(key: str, row: FilmRow, stored: StoredFilms) -> Match:
    if row in stored.ambiguous:
        outcome, others = Outcome.AMBIGUOUS, stored.ambiguous[row]
    elif row in stored.uncertain:
        outcome, others = Outcome.LIKELY, [stored.uncertain[row]]
    elif row in stored.kept_apart:
        outcome, others = Outcome.APART, [stored.kept_apart[row]]
    else:
        outcome, others = Outcome.MATCHED if row in stored.ids else Outcome.UNKNOWN, []
    return Match(item_for(key, row, outcome, others), stored.ids.get(row))


def sure_match(key: str, row: FilmRow, matcher: Matcher, *, is_deleted: bool) -> Match:
    found = matcher.find(row)
    # A title without a year or an id is only a file's name.
    if len(found.candidates) == 1 and not found.is_loose and (row.year or row.ids):
        return Match(item_for(key, row, Outcome.MATCHED, []), found.candidates[0].film.pk)
    outcome = Outcome.DELETED if is_deleted else Outcome.AMBIGUOUS if len(found.candidates) > 1 else Outcome.UNKNOWN
    return Match(item_for(key, row, outcome, [one.film for one in found.choices]), None)


def item_for(key: str, row: FilmRow, outcome: str, others: Sequence[Film]) -> Item:
    title = title_of(row) if row.names or row.ids else key
    return Item(key=key, title=title, outcome=outcome, resembles="; ".join(sorted(map(str, others))))
