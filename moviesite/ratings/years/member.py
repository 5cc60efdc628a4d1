"""One member's year, from the marks that the reader may see."""

from typing import Any, NamedTuple

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from moviesite.accounts.club import LARGEST_CLUB, everyone_if_few
from moviesite.accounts.models import Member
from moviesite.accounts.services import follows_of
from moviesite.db.bulk import batches
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import RATINGS_FOR_A_SCORE, FilmScore, Mark
from moviesite.ratings.years.reading import Diaries, Integers
from moviesite.ratings.years.review import LIKED, OTHER_FILMS, TOP_FILMS, Tallies, YearReview, top

ONE_STAR = 2
FEWEST_SHARED = 3
# Imagined films, each a star and a half apart, so that many close ratings beat three equal ones.
IMAGINED_FILMS, IMAGINED_GAP = 5, 3


class Kindred(NamedTuple):
    """The member whose ratings of the year's films are the closest."""

    member: Member
    shared: int
    stars_apart: float


class MemberYear(NamedTuple):
    review: YearReview
    site_scores: dict[int, float]  # out of 10, by film id, where one is shown
    kindred: Kindred | None


def member_year(member: Member, year: int, viewer: Member | AnonymousUser, *, public_only: bool = False) -> MemberYear:
    marks = member.marks.visible_to(viewer)
    diaries = Diaries.read(marks.shown() if public_only else marks, year)
    tallies, film_ids = Tallies(diaries), diaries.films.ids
    scores, is_rated = tallies.highest, tallies.ratings > 0
    site_scores = {pk: mean for batch in batches(film_ids.tolist()) for pk, mean in shown_scores.rows(batch)}
    on_site = np.array([site_scores.get(pk, 0) for pk in film_ids.tolist()])
    above_site = np.where(is_rated & (on_site > 0), scores - on_site, 0)
    times_seen = np.bincount(diaries.entry_films)
    shelves = {
        "best": top(TOP_FILMS, scores >= LIKED, scores, times_seen, on_site),
        "best_new": top(OTHER_FILMS, (scores >= LIKED) & (diaries.films.years == year), scores, times_seen, on_site),
        "liked_more": top(OTHER_FILMS, above_site >= ONE_STAR, above_site),
        "liked_less": top(OTHER_FILMS, above_site <= -ONE_STAR, -above_site),
    }
    kindred = kindred_of(member, viewer, film_ids[is_rated], scores[is_rated])
    return MemberYear(tallies.review(year, shelves), site_scores, kindred)


@Prepared
def shown_scores(film_ids: Any) -> QuerySet[FilmScore, Any]:
    return FilmScore.objects.filter(film__in=film_ids, count__gte=RATINGS_FOR_A_SCORE).values_list("film", "mean")


def kindred_of(member: Member, viewer: Member | AnonymousUser, film_ids: Integers, scores: Integers) -> Kindred | None:
    """Among the whole club or, on a large site, those whom the member follows. `film_ids` ascend."""
    if member.opted_out or len(film_ids) < FEWEST_SHARED:
        return None
    others = follows_of(member, viewer) if everyone_if_few() is None else Member.objects.visible_to(viewer)
    others = others.filter(opted_out=False).exclude(pk__in={member.pk, *member.blocked_either_way()})
    candidates = {other.pk: other for other in others[:LARGEST_CLUB]}
    theirs = public_ratings.columns(list(candidates))
    member_ids, their_films, their_scores = theirs[:, np.isin(theirs[1], film_ids)]
    ids, who, shared = np.unique(member_ids, return_inverse=True, return_counts=True)
    gaps = np.bincount(who, np.abs(their_scores - scores[np.searchsorted(film_ids, their_films)]))
    distance = (gaps + IMAGINED_FILMS * IMAGINED_GAP) / (shared + IMAGINED_FILMS)
    closest = top(1, (shared >= FEWEST_SHARED) & (distance < IMAGINED_GAP), -distance)
    return next(
        (Kindred(candidates[ids[at]], int(shared[at]), float(gaps[at] / shared[at] / 2)) for at in closest), None
    )


@Prepared
def public_ratings(member_ids: Any) -> QuerySet[Mark, Any]:
    return Mark.objects.shown().rated().filter(member__in=member_ids).values_list("member", "film", "score")
