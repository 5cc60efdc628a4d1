from collections.abc import Sequence
from typing import Any

from django.db.models import Count, F, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Follow, Member
from moviesite.accounts.requests import SiteRequest
from moviesite.bulk import integer_columns
from moviesite.catalog.facts import in_given_order, other_names
from moviesite.catalog.models import Film
from moviesite.pages.cards import cards_by_id
from moviesite.pages.regions import Regions
from moviesite.pages.views.reviews import first_reviews
from moviesite.prepared import Prepared
from moviesite.ratings.models import Mark
from moviesite.ratings.records import public_tags
from moviesite.ratings.reviews import ReviewOrder, with_members
from moviesite.ratings.services import find_mark
from recommender.engine.people import match_percent
from recommender.services.askers import Asker
from recommender.services.browsing import similar_films
from recommender.services.similarity import closest_among
from recommender.services.trained import current_model

SIMILAR_SHOWN = 10
RATERS_SHOWN = 5
TAGS_SHOWN = 12


@require_safe
def film(request: SiteRequest, film_id: int) -> HttpResponse:
    film, viewer = get_object_or_404(Film, pk=film_id), request.user
    context = first_reviews(request, film, ReviewOrder.USEFUL) | {
        "credits": {name: in_given_order(film, name) for name in ("directors", "cast", "genres", "countries")},
        "other_names": other_names(film),
        "links": [outside for outside in film.outside_ids.all() if outside.url],
        "tags": public_tags(film, limit=TAGS_SHOWN),
        "counts": dict(film.marks.public().values_list("status").annotate(Count("pk"))),
        "similar": cards_by_id(viewer, similar_films(current_model(), film, limit=SIMILAR_SHOWN)),
    }
    if viewer.is_authenticated:
        context |= {
            "mark": find_mark(viewer, film),
            "matches": ratings_by_matches(Regions.of(request).asker, film),
            "friends": marks_by_followed(viewer, film),
        }
    return render(request, "pages/film.html", context)


def ratings_by_matches(asker: Asker, film: Film) -> list[tuple[Mark, int]]:
    """The ratings of the closest members who have one, each with the match in percent."""
    if not asker.rating_count:
        return []
    ratings = film.marks.public().rated()
    matches = closest_among(asker, integer_columns(ratings.values_list("member"))[0], limit=RATERS_SHOWN)
    found = ratings.filter(member__in=[match.other_id for match in matches]).select_related("member")
    by_member = {mark.member_id: mark for mark in found}
    return [(by_member[one.other_id], match_percent(one.similarity)) for one in matches if one.other_id in by_member]


def marks_by_followed(viewer: Member, film: Film) -> Sequence[Mark]:
    return with_members(latest_by_followed.objects(viewer.pk, film.pk))


@Prepared
def latest_by_followed(member_id: Any, film_id: Any) -> QuerySet[Mark]:
    followed = Follow.objects.filter(member=member_id, other__is_active=True).values("other")
    marks = Mark.objects.public().filter(film=film_id, member__in=followed)
    # Ordered by the bare column, SQLite would walk all the film's marks in that order.
    return marks.order_by((F("moment") + 0).desc(nulls_last=True), "-pk")[:RATERS_SHOWN]
