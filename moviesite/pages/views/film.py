from collections.abc import Sequence

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Member
from moviesite.accounts.requests import SiteRequest
from moviesite.bulk import integer_columns
from moviesite.catalog.facts import in_given_order, other_names
from moviesite.catalog.models import Film
from moviesite.pages.cards import cards_by_id
from moviesite.pages.regions import Regions
from moviesite.pages.views.reviews import first_reviews
from moviesite.ratings.models import Mark
from moviesite.ratings.records import public_tags
from moviesite.ratings.reviews import ReviewOrder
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
    marks = film.marks.public().filter(member__in=viewer.follows.values("other"), member__is_active=True)
    return list(marks.select_related("member").newest_first()[:RATERS_SHOWN])
