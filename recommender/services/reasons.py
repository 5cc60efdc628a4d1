"""Why a film is suggested, in the reader's language."""

import time
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from django.utils.translation import gettext as _

from moviesite.catalog.models import Film
from moviesite.db.prepared import by_id
from recommender.engine.data import UNSCORED, WISH
from recommender.engine.ranking import NO_FILM, Reason, explain
from recommender.services.choices import FilmPick
from recommender.services.marks import ABSENT, positions
from recommender.services.trained import Trained
from recommender.services.users import UserContext, histories_of, split_by_just_rated


class Cause(NamedTuple):
    reason: Reason
    film_ids: list[int]  # the member's own marks that lifted the film most


def with_reasons(
    users: Sequence[UserContext], lists: Sequence[list[FilmPick]], *, workers: int = 1
) -> list[list[FilmPick]]:
    """Give a reason to each pick that has none. That costs more than ranking, so pass only those that are shown."""
    wanted = {
        user.member_id: [pick.film.pk for pick in picks if not pick.reason]
        for user, picks in zip(users, lists, strict=True)
    }
    causes: dict[tuple[int, int], Cause] = {}
    for group in split_by_just_rated([user for user in users if wanted[user.member_id]]):
        causes |= find_causes(group, wanted, workers)
    films = by_id(Film, {film_id for cause in causes.values() for film_id in cause.film_ids})

    def explained(user: UserContext, pick: FilmPick) -> FilmPick:
        reason, film_ids = causes[user.member_id, pick.film.pk]
        because = [(films[film_id], user.scores[film_id]) for film_id in film_ids if film_id in films]
        return FilmPick(pick.film, pick.predicted, reason_text(reason, because))

    return [
        [pick if pick.reason else explained(user, pick) for pick in picks]
        for user, picks in zip(users, lists, strict=True)
    ]


def find_causes(
    users: Sequence[UserContext], wanted: dict[int, list[int]], workers: int
) -> dict[tuple[int, int], Cause]:
    """By member and film. They are never stored: most panels are not looked at, and "popular now" goes by the clock."""
    trained, lists = cast("Trained", users[0].trained), [wanted[user.member_id] for user in users]
    films = np.full((len(lists), max(map(len, lists))), NO_FILM, np.int32)
    for row, film_ids in zip(films, lists, strict=True):
        row[: len(film_ids)] = positions(trained.film_ids, film_ids)
    histories, just_rated = histories_of(users, trained), users[0].just_rated
    reasons = explain(
        trained.model.ranking, histories, films, just_rated=just_rated, now=int(time.time()), workers=workers
    )
    because = np.where(reasons.because == NO_FILM, ABSENT, trained.film_ids[reasons.because]).tolist()
    return {
        (user.member_id, film_id): Cause(Reason(kind), [marked for marked in named if marked != ABSENT])
        for user, film_ids, kinds, row in zip(users, lists, reasons.kinds.tolist(), because, strict=True)
        for film_id, kind, named in zip(film_ids, kinds, row, strict=False)
    }


def reason_text(reason: Reason, because: Sequence[tuple[Film, int]] = ()) -> str:
    """`because` holds the member's own marks that lifted the film most, as films and scores."""
    if reason == Reason.MARKS and because:
        return because_of(because)
    if reason == Reason.POPULAR_NOW:
        return _("Popular here now")
    if reason == Reason.WELL_LIKED:
        return _("Well liked by those who have seen it")
    if reason == Reason.NEW:
        return _("Waiting for its first rating")
    return _("Something different to try")


def because_of(marks: Sequence[tuple[Film, int]]) -> str:
    (film, score), *others = marks
    words = {"film": film.title, "stars": f"{score / 2:g}"}
    if score == WISH:
        return _("Because you want to see %(film)s") % words
    if score == UNSCORED:
        return _("Because you watched %(film)s") % words
    if others and others[0][1] > UNSCORED:
        words |= {"other": others[0][0].title, "other_stars": f"{others[0][1] / 2:g}"}
        if others[0][1] == score:
            return _("Because you gave %(stars)s stars to %(film)s and %(other)s") % words
        return _("Because you gave %(stars)s stars to %(film)s and %(other_stars)s to %(other)s") % words
    return _("Because you gave %(stars)s stars to %(film)s") % words
