"""What a member's year and the club's have in common."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from moviesite.catalog.models import Country, Film, Genre, Named, Person, Theme
from moviesite.db.prepared import by_id
from moviesite.ratings.years.reading import UNKNOWN, Diaries, Integers

FIRST_YEAR = 1900
TOP_FILMS, OTHER_FILMS, LABELS = 10, 5, 5
LIKED = 7  # half stars
RELATIONS: dict[str, type[Named]] = {
    "directors": Person,
    "cast": Person,
    "genres": Genre,
    "themes": Theme,
    "countries": Country,
}


def can_be_reviewed(year: int) -> bool:
    return FIRST_YEAR <= year <= timezone.localdate().year


def year_to_review() -> int:
    """Last year, until December."""
    today = timezone.localdate()
    return today.year if today.month == 12 else today.year - 1


def is_review_season() -> bool:
    return timezone.localdate().month in (12, 1)


class Pick(NamedTuple):
    film: Film
    watchers: int
    ratings: int
    stars: float | None  # their mean
    lowest: float | None
    highest: float | None


class Label(NamedTuple):
    named: Named
    watched: int  # each member's films, added up


@dataclass(frozen=True)
class YearReview:
    year: int
    films: int
    entries: int
    only_marked: int  # entries that are dated by their mark, having no viewing
    minutes: int
    untimed: int  # entries whose film has no known running time
    ratings: int
    mean_stars: float | None
    months: list[int]
    labels: dict[str, list[Label]]  # by the keys of RELATIONS
    shelves: dict[str, list[Pick]]
    oldest: Film | None
    longest: Film | None

    @property
    def hours(self) -> int:
        return round(self.minutes / 60)

    @property
    def film_ids(self) -> set[int]:
        """Of the films that it names."""
        named = [self.oldest, self.longest, *(pick.film for picks in self.shelves.values() for pick in picks)]
        return {film.pk for film in named if film}


class Tallies:
    """The year's marks, summed up for each film."""

    def __init__(self, diaries: Diaries) -> None:
        self.diaries = diaries
        scores, is_rated = diaries.scores, diaries.scores != UNKNOWN
        self.watchers = diaries.sum_by_film()
        self.ratings = diaries.sum_by_film(is_rated)
        self.points = diaries.sum_by_film(scores)
        self.means = self.points / np.maximum(self.ratings, 1)
        self.lowest, self.highest = np.full_like(self.watchers, scores.max(initial=0)), np.zeros_like(self.watchers)
        np.minimum.at(self.lowest, diaries.mark_films[is_rated], scores[is_rated])
        np.maximum.at(self.highest, diaries.mark_films, scores)

    def review(self, year: int, shelves: dict[str, Integers]) -> YearReview:
        """A shelf holds positions of films."""
        diaries, facts = self.diaries, self.diaries.films
        oldest, longest = top(1, facts.years != UNKNOWN, -facts.years), top(1, facts.minutes != UNKNOWN, facts.minutes)
        films = by_id(Film, facts.ids[np.unique(np.hstack([oldest, longest, *shelves.values()]))].tolist())

        def picks(positions: Integers) -> Iterator[Pick]:
            return (self.pick(films[facts.ids[at]], at) for at in positions.tolist() if facts.ids[at] in films)

        minutes, ratings = facts.minutes[diaries.entry_films], int(self.ratings.sum())
        return YearReview(
            year=year,
            films=len(facts.ids),
            entries=len(minutes),
            only_marked=int((~diaries.is_viewing).sum()),
            minutes=int(minutes.sum()),
            untimed=int((minutes == UNKNOWN).sum()),
            ratings=ratings,
            mean_stars=float(self.points.sum() / ratings / 2) if ratings else None,
            months=np.bincount(diaries.months - 1, minlength=12).tolist(),
            labels={relation: self.commonest(relation) for relation in RELATIONS},
            shelves={name: list(picks(positions)) for name, positions in shelves.items()},
            oldest=next((pick.film for pick in picks(oldest)), None),
            longest=next((pick.film for pick in picks(longest)), None),
        )

    def pick(self, film: Film, at: int) -> Pick:
        ratings = int(self.ratings[at])
        mean, lowest, highest = (
            float(scores[at]) / 2 if ratings else None for scores in (self.means, self.lowest, self.highest)
        )
        return Pick(film, int(self.watchers[at]), ratings, mean, lowest, highest)

    def commonest(self, relation: str) -> list[Label]:
        """Among equals, the better rated goes first. One film makes nobody the director or the actor of a year."""
        films, label_ids = self.diaries.links(relation)
        ids, labels = np.unique(label_ids, return_inverse=True)
        watched, points = np.bincount(labels, self.watchers[films]), np.bincount(labels, self.points[films])
        best = top(LABELS, np.bincount(labels) >= (2 if RELATIONS[relation] is Person else 1), watched, points)
        named = by_id(RELATIONS[relation], ids[best].tolist())
        return [Label(named[ids[at]], int(watched[at])) for at in best if ids[at] in named]


def top(limit: int, eligible: NDArray[np.bool_], *keys: NDArray[Any]) -> Integers:
    """The positions with the highest first key. Later keys break ties."""
    order = np.lexsort([-key for key in reversed(keys)])
    return order[eligible[order]][:limit]
