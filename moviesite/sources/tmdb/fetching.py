"""Works through the films that are due, a few seconds at a time."""

import time
from collections import Counter
from datetime import timedelta
from typing import Any

import httpx
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from moviesite.catalog.models import Film, OutsideId, Source
from moviesite.catalog.posters.storage import FROM_TMDB, UPLOADED, set_poster, stored_name
from moviesite.ratings.models.derived import best_known_first
from moviesite.sources.proxies import ProxyTransport
from moviesite.sources.tmdb.client import CHINESE, Tmdb, TmdbError
from moviesite.sources.tmdb.models import ID_SOURCES, Fetcher, Lookup, Problem

SECONDS_IN_A_SLICE, FILMS_IN_A_SLICE = 1.5, 10
REFRESH_AFTER, ASK_AGAIN_AFTER, RETRY_AFTER = timedelta(days=150), timedelta(days=30), timedelta(hours=6)
FAILURES_BEFORE_A_PAUSE = 3
FIRST_PAUSE, LONGEST_PAUSE, LONGEST_ASKED_PAUSE = 10, 3600, 86_400


def due_films() -> QuerySet[Film]:
    """Besides those whose time has come, a film whose upload was removed gets TMDB's poster back."""
    settled = Lookup.objects.filter(due__gt=timezone.now()).exclude(has_poster=True, problem="", film__poster="")
    return (
        Film.objects.listed()
        .filter(pk__in=OutsideId.objects.filter(source__in=ID_SOURCES).values("film"))
        .filter(~Q(poster__startswith=UPLOADED) | Q(summary_en="", summary_zh=""))
        .exclude(pk__in=settled.values("film"))
    )


def fetch_slice(most_films: int = FILMS_IN_A_SLICE) -> Counter[str]:
    """Counts the films by their problem, "" for none. Empty if nothing is due, or during a pause. Never sleeps."""
    outcomes, fetcher = Counter[str](), Fetcher.current()
    if not settings.TMDB_KEY or fetcher.seconds_to_wait:
        return outcomes
    films = list(due_films().order_by(best_known_first(), "pk")[: min(most_films, FILMS_IN_A_SLICE)])
    if not films:
        return outcomes
    # Uncompressed, so that the limits on a reply's size also limit memory.
    with httpx.Client(transport=ProxyTransport(), headers={"Accept-Encoding": "identity"}) as http:
        tmdb, end = Tmdb(http), time.monotonic() + SECONDS_IN_A_SLICE
        for film in films:
            try:
                outcomes[fetch_film(tmdb, film)] += 1
                fetcher.problem, fetcher.failures_in_a_row, fetcher.paused_until = "", 0, None
            except TmdbError as error:
                outcomes[error.problem] += 1
                note_failure(fetcher, film, error)
            if fetcher.problem or time.monotonic() > end:
                break
    fetcher.last_request = timezone.now()
    fetcher.save()
    return outcomes


def fetch_film(tmdb: Tmdb, film: Film) -> str:
    tmdb.start_film()
    ids = dict(film.outside_ids.order_by("-pk").values_list("source", "value"))
    english = tmdb.find(ids.get(Source.IMDB, ""), ids.get(Source.TMDB, ""))
    chinese = tmdb.film(english.tmdb_id, CHINESE) if english and not film.summary else None
    path = next((entry.poster_path for entry in (english, chinese) if entry and entry.poster_path), "")
    wants_picture = bool(path) and not film.poster.startswith(UPLOADED)
    picture = tmdb.picture(path) if wants_picture else None
    problem = Problem.UNKNOWN if english is None else Problem.NO_PICTURE if wants_picture and not picture else ""
    now = timezone.now()
    with transaction.atomic():
        if picture or not path:
            set_poster(film, picture, FROM_TMDB)
        record(
            film,
            has_poster=bool(path),
            summary_en=english.summary if english and not film.summary else "",
            summary_zh=chinese.summary if chinese else "",
            fetched=now,
            due=now + (REFRESH_AFTER if path and not problem else ASK_AGAIN_AFTER),
            problem=problem,
        )
    return problem


@transaction.atomic
def record(film: Film, **fields: Any) -> None:
    # The film may have been deleted or merged while TMDB was answering.
    if stored_name(film) is not None:
        Lookup.objects.update_or_create(film=film, defaults=fields)


def note_failure(fetcher: Fetcher, film: Film, error: TmdbError) -> None:
    """A film that fails is postponed, so that it cannot hold up the rest. What was fetched before stays."""
    fetcher.problem = error.problem
    fetcher.failures_in_a_row += 1
    pause: float = min(FIRST_PAUSE * 2 ** min(fetcher.failures_in_a_row - 1, 20), LONGEST_PAUSE)
    if error.problem == Problem.REFUSED:
        pause = LONGEST_PAUSE
    elif error.retry_after is not None:
        pause = min(max(error.retry_after, 1), LONGEST_ASKED_PAUSE)
    elif error.problem != Problem.LIMITED:
        record(film, due=timezone.now() + RETRY_AFTER, problem=error.problem)
        if fetcher.failures_in_a_row < FAILURES_BEFORE_A_PAUSE:
            return
    fetcher.paused_until = timezone.now() + timedelta(seconds=pause)


def retry_failures() -> None:
    Lookup.objects.exclude(problem__in=["", Problem.UNKNOWN]).update(due=timezone.now())
    Fetcher.current().resume()
