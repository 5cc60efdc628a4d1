"""A film as lists show it: with its facts, its site score and the viewer's own mark."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from moviesite.accounts.models import Member, Viewer
from moviesite.catalog.facts import fact_lines
from moviesite.catalog.models import Film
from moviesite.catalog.visibility import visible_films
from moviesite.db.prepared import by_id
from moviesite.ratings.models import FilmScore, Mark, ReferenceScore
from moviesite.ratings.services import marks_of_films
from recommender.services.choices import FilmPick
from recommender.services.classic import Working


@dataclass
class Card:
    film: Film
    facts: str
    score: FilmScore | None
    mark: Mark | None
    predicted: float | None = None
    reason: str = ""
    working: Working | None = None
    stars_by: Sequence[tuple[Member, float]] = ()  # what others gave it
    shown_mark: Mark | None = None  # on a member's page, theirs
    reference: ReferenceScore | None = None
    rank: int | None = None  # in a chart or a list


def cards_for(viewer: Viewer, films: Iterable[Film]) -> list[Card]:
    films = list(films)
    if not films:
        return []
    film_ids = [film.pk for film in films]
    facts, scores = fact_lines(films), by_id(FilmScore, film_ids)
    own = marks_of_films.objects(viewer.pk, film_ids) if viewer.is_authenticated else []
    marks = {mark.film_id: mark for mark in own}
    return [Card(film, facts[film.pk], scores.get(film.pk), marks.get(film.pk)) for film in films]


def cards_by_id(viewer: Viewer, film_ids: Sequence[int]) -> list[Card]:
    films = visible_films(viewer, film_ids)
    return cards_for(viewer, (films[film_id] for film_id in film_ids if film_id in films))


def cards_for_picks(viewer: Viewer, picks: Sequence[FilmPick]) -> list[Card]:
    cards = cards_for(viewer, (pick.film for pick in picks))
    for card, pick in zip(cards, picks, strict=True):
        card.predicted, card.reason = pick.predicted, pick.reason
    return cards
