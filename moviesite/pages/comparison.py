"""What the page that compares two members shows."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from moviesite.accounts.models import Member
from moviesite.pages.cards import Card, cards_by_id
from moviesite.ratings.comparison import Comparison
from moviesite.ratings.models import Mark
from recommender.services.people import person_card
from recommender.services.users import UserContext

FILMS_PER_SECTION = 6
# The plot's geometry, in the units of its viewBox.
LEFT, BOTTOM, STEP, LARGEST_RADIUS = 30, 256, 25, 12


class Dot(NamedTuple):
    x: int
    y: int
    radius: float
    mine: float
    theirs: float
    films: int


class Section(NamedTuple):
    title: StrOrPromise
    film_ids: list[int]


class ComparisonPage:
    def __init__(self, viewer: Member, user_context: UserContext, other: Member) -> None:
        self.viewer, self.user_context, self.other = viewer, user_context, other
        compared = Comparison(watched_scores(viewer, viewer), watched_scores(other, viewer), user_context.hidden_films)
        self.comparison = compared
        self.sections = {
            "loved": Section(_("You both love"), [pair.film_id for pair in compared.both_love()]),
            "differing": Section(_("Where you differ"), [pair.film_id for pair in compared.differences()]),
            "unseen": Section(_("Their favourites that you have not seen"), compared.their_unseen_favourites()),
        }

    def cards(self, film_ids: Sequence[int]) -> list[Card]:
        cards = cards_by_id(self.viewer, film_ids)
        for card in cards:
            card.stars_by = [(self.other, self.comparison.theirs[card.film.pk] / 2)]
        return cards

    def headline(self) -> dict[str, Any]:
        return {
            "member": self.other,
            "match": person_card(self.user_context, self.other),
            "shared": len(self.comparison.shared),
            "dots": plot(self.comparison),
            "ticks": [(stars, LEFT + 2 * stars * STEP, BOTTOM - 2 * stars * STEP) for stars in range(1, 6)],
            "sections": {name: section for name, section in self.sections.items() if section.film_ids},
        }

    def first_films(self, name: str) -> dict[str, Any]:
        title, film_ids = self.sections[name]
        return {
            "member": self.other,
            "name": name,
            "title": title,
            "cards": self.cards(film_ids[:FILMS_PER_SECTION]),
            "has_more": len(film_ids) > FILMS_PER_SECTION,
            "is_all_empty": not any(section.film_ids for section in self.sections.values()),
        }


def watched_scores(member: Member, viewer: Member) -> dict[int, int]:
    watched = member.marks.visible_to(viewer).filter(status=Mark.Status.WATCHED).newest_first()
    return {film_id: score or 0 for film_id, score in watched.values_list("film", "score")}


def plot(comparison: Comparison) -> list[Dot]:
    """A dot's area is its number of films."""
    counts = comparison.counts()
    most = max(4, *counts.values(), 0)
    return [
        Dot(LEFT + mine * STEP, BOTTOM - theirs * STEP, LARGEST_RADIUS * math.sqrt(n / most), mine / 2, theirs / 2, n)
        for (mine, theirs), n in counts.items()
    ]
