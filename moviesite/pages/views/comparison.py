import math
from typing import NamedTuple

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.pages.cards import Card, cards_by_id
from moviesite.pages.regions import Regions
from moviesite.pages.views.relations import member_or_404, relation_between
from moviesite.ratings.comparison import Comparison
from moviesite.ratings.models import Mark
from recommender.services.people import PersonCard, person_card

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


@require_safe
@login_required
def compare(request: MemberRequest, username: str) -> HttpResponse:
    other, viewer = member_or_404(Member.objects.filter(is_active=True), username), request.user
    relation = relation_between(viewer, other)
    if other == viewer or relation.blocked:
        return redirect(other)
    comparison = Comparison(watched_scores(viewer, viewer), watched_scores(other, viewer))

    def cards(film_ids: list[int]) -> list[Card]:
        found = cards_by_id(viewer, film_ids[:FILMS_PER_SECTION])
        for card in found:
            card.stars_by = [(other, comparison.theirs[card.film.pk] / 2)]
        return found

    context = {
        "member": other,
        "relation": relation,
        "match": match_card(request, other),
        "shared": len(comparison.shared),
        "dots": plot(comparison),
        "ticks": [(stars, LEFT + 2 * stars * STEP, BOTTOM - 2 * stars * STEP) for stars in range(1, 6)],
        "both_love": cards([pair.film_id for pair in comparison.both_love()]),
        "differences": cards([pair.film_id for pair in comparison.differences()]),
        "unseen": cards(comparison.their_unseen_favourites()),
    }
    return render(request, "pages/comparison.html", context)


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


def match_card(request: HttpRequest, other: Member) -> PersonCard | None:
    """None for a visitor, for oneself, and for a member who stays out of matching or has no public marks."""
    if not request.user.is_authenticated or request.user == other:
        return None
    return person_card(Regions.of(request).asker, other)
