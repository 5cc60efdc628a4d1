"""Logs the films that linked members finish.

Jellyfin keeps no diary. For each user and item it has a `Played` flag, which stays set through a rewatch, a position,
which is 0 both near the start and after the end, and the time of the last play, however short that was. So a first
viewing is an item that becomes played, and a rewatch is one that is seen partly played and then back at 0.
"""

import datetime
from collections.abc import Sequence
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from moviesite.catalog.models import Film, Holding
from moviesite.core.errors import InputError
from moviesite.db.bulk import batches
from moviesite.ratings.bulk import WATCHED, IncomingMark, store_marks
from moviesite.ratings.services import log_viewings
from moviesite.sources.jellyfin.client import JellyfinError, connect
from moviesite.sources.jellyfin.models import Link, Play, Problem, Server
from moviesite.sources.jellyfin.replies import Movie, UserData


def check_links(server: Server, links: Sequence[Link]) -> None:
    with connect(server.url, server.key) as jellyfin:
        for done, link in enumerate(links):
            try:
                take_plays(link.pk, jellyfin.played_by(link.user_id))
            except JellyfinError as error:
                # The others would wait in turn for a server that does not answer.
                is_everyones = error.problem in (Problem.UNREACHABLE, Problem.SLOW, Problem.REFUSED)
                failed = links[done:] if is_everyones else [link]
                Link.objects.filter(pk__in=[one.pk for one in failed]).update(problem=error.problem)
                if is_everyones:
                    return


@transaction.atomic
def take_plays(link_id: int, movies: Sequence[Movie]) -> None:
    """`movies` are all that the member's account has played."""
    # Read again, because the member may have unlinked or changed their privacy while Jellyfin answered.
    if (link := Link.objects.select_related("member").filter(pk=link_id).first()) is None:
        return
    played = {movie.id: movie.user_data for movie in movies if movie.user_data and movie.user_data.played}
    plays = {play.key: play for play in link.plays.all()}
    # A file that is moved gets a new id, and keeps its plays.
    times_dealt_with = {play.opened for play in plays.values() if play.opened}
    earlier: dict[int, UserData] = {}
    new = []
    with timezone.override(link.member.time_zone or link.time_zone):
        for key, film_id in films_held(list(played)).items():
            data = played[key]
            is_news = bool(data.last_played_date and data.last_played_date >= link.created)
            if (play := plays.get(key)) is None:
                has_moved = data.last_played_date in times_dealt_with
                if not (is_news or has_moved):
                    earlier[film_id] = data
                is_first = is_news and not has_moved
                play = Play(
                    link=link, key=key, is_under_way=is_first, played=None if is_first else data.last_played_date
                )
                follow(play, data, film_id, is_news=is_first)
                new.append(play)
            elif follow(play, data, film_id, is_news=is_news and data.last_played_date != play.played):
                play.save()
        Play.objects.bulk_create(new)
        if link.wants_history:
            mark_earlier_films(link, earlier)
    # Marked as unplayed, which some versions also do when a rewatch begins.
    for keys in batches(key for key, play in plays.items() if key not in played and not play.is_under_way):
        link.plays.filter(key__in=keys).update(is_under_way=True)
    Link.objects.filter(pk=link.pk).update(checked=timezone.now(), problem="")


def films_held(keys: list[str]) -> dict[str, int]:
    """An item that has no film yet is left for a later check."""
    rows = (Holding.objects.filter(key__in=batch).values_list("key", "film") for batch in batches(keys))
    return {key: film_id for batch in rows for key, film_id in batch}


def follow(play: Play, data: UserData, film_id: int, *, is_news: bool) -> bool:
    """Logs a viewing if one has just ended. Returns whether `play` has changed."""
    was_under_way, play.is_under_way = play.is_under_way, data.playback_position_ticks > 0
    last_opened, play.opened = play.opened, data.last_played_date
    if was_under_way and not play.is_under_way:
        play.played = data.last_played_date
        if is_news and play.played:
            log_viewing(play.link, film_id, day_of(play.played))
            play.asks_for_stars = True
    return (was_under_way, last_opened) != (play.is_under_way, play.opened)


def day_of(played: datetime.datetime) -> datetime.date:
    """Jellyfin's clock may run fast."""
    return timezone.localdate(min(played, timezone.now()))


def log_viewing(link: Link, film_id: int, day: datetime.date) -> None:
    # A film that ends after midnight may have been logged by hand on the next day.
    if not link.member.marks.filter(film=film_id, viewings__date=day + datetime.timedelta(1)).exists():
        with suppress(ValidationError, InputError):  # The film or the member has no room for another.
            log_viewings(link.member, Film(pk=film_id), [day])


def mark_earlier_films(link: Link, earlier: dict[int, UserData]) -> None:
    """As watched, with no viewing: the date may be only that on which the film was ticked off in Jellyfin."""
    if not earlier:
        return
    member, marks = link.member, []
    for film_id in earlier.keys() - set(member.marks.values_list("film", flat=True)):
        played = earlier[film_id].last_played_date
        day, moment = (day_of(played), int(played.timestamp())) if played and played.timestamp() > 0 else (None, None)
        marks.append(IncomingMark(member.pk, film_id, WATCHED, None, day, moment, private=member.private_by_default))
    store_marks(marks)
