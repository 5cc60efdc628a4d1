"""Why a film is suggested, in the reader's language."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from recommender.engine.data import LIKED_SCORE
from recommender.engine.ranking import NO_FILM, Reason, explain
from recommender.services.cache import Cache
from recommender.services.choices import FilmPick
from recommender.services.marks import ABSENT, positions
from recommender.services.own_marks import USERS_CACHED
from recommender.services.ties import read_fans, read_labels, read_theme_sizes
from recommender.services.trained import Trained
from recommender.services.users import UserContext, histories_of, split_by_just_rated
from recommender.services.wording import Cause, Choice, Chooser, read_names

FAVOURITES_SEARCHED = 100

recent_causes = Cache[dict[tuple[int, int], Cause]](USERS_CACHED)


def with_reasons(
    users: Sequence[UserContext], lists: Sequence[list[FilmPick]], *, workers: int = 1
) -> list[list[FilmPick]]:
    """Give a reason to each pick that has none. That costs more than ranking, so pass only those that are shown."""
    unexplained = {
        user.member_id: [pick for pick in picks if not pick.reason] for user, picks in zip(users, lists, strict=True)
    }
    causes = {
        (member_id, pick.film.pk): Cause(pick.standing, [])
        for member_id, picks in unexplained.items()
        for pick in picks
        if pick.standing is not None
    }
    ranked = {pk: [pick.film.pk for pick in picks if pick.standing is None] for pk, picks in unexplained.items()}
    for group in split_by_just_rated([user for user in users if ranked[user.member_id]]):
        causes |= find_causes(group, ranked, workers) if len(group) > 1 else latest_causes(group[0], ranked)
    wanted = {pk: [pick.film.pk for pick in picks] for pk, picks in unexplained.items()}
    choices = choose_reasons(users, wanted, causes)
    names = read_names(list(choices.values()))
    return [
        [
            pick if pick.reason else replace(pick, reason=choices[user.member_id, pick.film.pk].text(names))
            for pick in picks
        ]
        for user, picks in zip(users, lists, strict=True)
    ]


def choose_reasons(
    users: Sequence[UserContext], wanted: dict[int, list[int]], causes: dict[tuple[int, int], Cause]
) -> dict[tuple[int, int], Choice]:
    """By member and film."""
    liked = {user.member_id: favourites(user) for user in users if wanted[user.member_id]}
    described = {pk for (_member_id, film_id), cause in causes.items() for pk in (film_id, *cause.film_ids)}
    labels = read_labels(described, set().union(*liked.values()))
    theme_sizes = read_theme_sizes(labels, described)
    choices: dict[tuple[int, int], Choice] = {}
    for user in users:
        if film_ids := wanted[user.member_id]:
            own = [(film_id, causes[user.member_id, film_id]) for film_id in film_ids]
            leaned_on = [pk for _film_id, cause in own for pk in cause.film_ids if user.scores[pk] >= LIKED_SCORE]
            sources = list(dict.fromkeys(liked[user.member_id] + leaned_on))
            chooser = Chooser(user.scores, sources, labels, theme_sizes, read_fans(user, film_ids))
            choices |= {(user.member_id, film_id): chooser.choose(film_id, cause) for film_id, cause in own}
    return choices


def favourites(user: UserContext) -> list[int]:
    """The films that they liked, the best first, and among equals the latest."""
    liked = user.marks.where(user.marks.scores >= LIKED_SCORE)
    film_ids: list[int] = liked.films[np.lexsort((liked.moments, liked.scores))[::-1][:FAVOURITES_SEARCHED]].tolist()
    return film_ids


def latest_causes(user: UserContext, wanted: dict[int, list[int]]) -> dict[tuple[int, int], Cause]:
    """`find_causes` for a page's one member, who is likely to ask again within the minute."""
    version = user.changes, user.just_rated, wanted[user.member_id], time.time() // 60
    return recent_causes.get(user.trained, version, lambda _: find_causes([user], wanted, 1), key=user.member_id)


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
