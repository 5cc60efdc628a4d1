"""Brings the club's holdings into line with Jellyfin's libraries: wholly, or not at all."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, TypeVar

from django.db import models, transaction
from django.utils import timezone

from moviesite.catalog.models import Film, Holding
from moviesite.core import locks
from moviesite.db.bulk import batches
from moviesite.sources.jellyfin.client import JellyfinError, connect
from moviesite.sources.jellyfin.matching import Match, match_movies
from moviesite.sources.jellyfin.models import Item, Problem, Server
from moviesite.sources.jellyfin.replies import Movie

M = TypeVar("M", Holding, Item)


def sync_library(server: Server) -> None:
    problem: str = Problem.FAILED
    try:
        movies = fetch_movies(server)
        # Films cannot be merged under this lock, so the matches stay true until they are stored.
        with locks.lock(locks.IMPORT):
            if Server.objects.filter(pk=server.pk, asked=server.asked).exists():
                store(server, match_movies(movies, deleted_items()))
        problem = ""
    except JellyfinError as error:
        problem = error.problem
    finally:
        server.record(tried=timezone.now(), problem=problem)


def fetch_movies(server: Server) -> list[Movie]:
    with connect(server.url, server.key) as jellyfin:
        info, libraries = jellyfin.info(), jellyfin.film_libraries()
        # The key opens every library, and one of several may be somebody's own.
        chosen = server.chosen or (list(libraries) if len(libraries) == 1 else [])
        server.record(
            server_id=info.id, name=info.server_name, version=info.version, libraries=libraries, chosen=chosen
        )
        if libraries and not (chosen and libraries.keys() >= set(chosen)):
            raise JellyfinError(Problem.UNCHOSEN)
        movies = [movie for library in chosen if library in libraries for movie in jellyfin.films_in(library)]
    if not movies:  # more likely a disk that is not mounted than a club that has given everything away
        raise JellyfinError(Problem.EMPTY)
    return movies


def deleted_items() -> set[str]:
    """Those that had a film, until an admin deleted it."""
    had_a_film = Item.objects.exclude(outcome__in=[Item.Outcome.AMBIGUOUS, Item.Outcome.UNKNOWN])
    return set(had_a_film.exclude(key__in=Holding.objects.values("key")).values_list("key", flat=True))


@transaction.atomic
def store(server: Server, matches: Sequence[Match]) -> None:
    if not server.record(synced=timezone.now()):
        return
    held = dict(Holding.objects.values_list("key", "film"))
    # A doubtful match gives its film an id, and so looks sure from then on. It stays in the report.
    doubted = {item.key: item for item in Item.objects.filter(outcome__in=[Item.Outcome.LIKELY, Item.Outcome.APART])}
    film_ids = batches(match.film_id for match in matches if match.film_id)
    still_there = {pk for batch in film_ids for pk in Film.objects.filter(pk__in=batch).values_list("pk", flat=True)}
    items, holdings = [], []
    for item, film_id in matches:
        items.append(doubted.get(item.key, item) if film_id and held.get(item.key) == film_id else item)
        if film_id in still_there:
            holdings.append(Holding(key=item.key, film_id=film_id, play_url=server.play_url(item.key)))
    replace_rows(Item, items, ["title", "outcome", "resembles"])
    replace_rows(Holding, holdings, ["film_id", "play_url"])


def replace_rows(model: type[M], rows: Sequence[M], fields: list[str]) -> None:
    """Writes only what differs, which in most syncs is nothing."""
    stored: models.QuerySet[Any] = model.objects.all()
    before = set(stored.values_list("key", *fields))
    after = {attrgetter("key", *fields)(row): row for row in rows}
    for keys in batches(key for key, *_ in before - after.keys()):
        stored.filter(key__in=keys).delete()
    stored.bulk_create([after[values] for values in after if values not in before])
