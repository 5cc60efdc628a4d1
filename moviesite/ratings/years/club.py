"""The whole club's year, from the marks that count in films' scores."""

from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import AnonymousUser

from moviesite.accounts.models import Member, blocked_around
from moviesite.db.prepared import by_id
from moviesite.ratings.models import RATINGS_FOR_A_SCORE, Mark
from moviesite.ratings.years.reading import Diaries
from moviesite.ratings.years.review import LIKED, OTHER_FILMS, TOP_FILMS, Tallies, YearReview, top

KEENEST = 5
IMAGINED_RATINGS = 3  # at the year's mean, so that two keen members cannot top the list
WIDE_APART = 4  # half stars


class Watcher(NamedTuple):
    member: Member
    films: int


class ClubYear(NamedTuple):
    review: YearReview
    members: int
    keenest: list[Watcher]


def club_year(year: int, viewer: Member | AnonymousUser) -> ClubYear:
    """As in a film's score, a blocked member is counted, but not named."""
    # Naming every member lets the database find the year within each one's part of the index.
    marks = Mark.objects.counted().filter(member__in=Member.objects.values("pk"))
    diaries = Diaries.read(marks, year, listed_only=True)
    tallies = Tallies(diaries)
    ratings, points = tallies.ratings, tallies.points
    merit = (points + IMAGINED_RATINGS * points.sum() / max(ratings.sum(), 1)) / (ratings + IMAGINED_RATINGS)
    is_loved = (ratings > 1) & (tallies.means >= LIKED)
    variance = (diaries.sum_by_film(diaries.scores**2) - points * tallies.means) / (ratings + IMAGINED_RATINGS)
    is_divisive = (ratings >= RATINGS_FOR_A_SCORE) & (tallies.highest - tallies.lowest >= WIDE_APART)
    shelves = {
        "best": top(TOP_FILMS, is_loved, merit),
        "best_new": top(OTHER_FILMS, is_loved & (diaries.films.years == year), merit),
        "most_watched": top(OTHER_FILMS, tallies.watchers > 1, tallies.watchers, merit),
        "most_divisive": top(OTHER_FILMS, is_divisive, variance),
    }
    member_ids, films = np.unique(diaries.members, return_counts=True)
    keenest = top(KEENEST, ~np.isin(member_ids, list(blocked_around(viewer))), films)
    members = by_id(Member, member_ids[keenest].tolist())
    watchers = [Watcher(members[member_ids[at]], int(films[at])) for at in keenest if member_ids[at] in members]
    return ClubYear(tallies.review(year, shelves), len(member_ids), watchers)
