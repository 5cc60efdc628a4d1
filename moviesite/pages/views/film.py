from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Follow, Member
from moviesite.accounts.requests import SiteRequest
from moviesite.accounts.services import with_members
from moviesite.bulk import Joined, split_integers
from moviesite.catalog.facts import in_given_order, other_names
from moviesite.catalog.models import Film, OutsideId
from moviesite.pages.cards import cards_by_id
from moviesite.pages.navigation import film_or_404
from moviesite.pages.regions import Regions
from moviesite.pages.views.reviews import first_reviews
from moviesite.prepared import Prepared, by_id, related
from moviesite.ratings.models import Mark, ReferenceScore
from moviesite.ratings.records import public_tags
from moviesite.ratings.reviews import ReviewOrder
from moviesite.ratings.scores import watched_and_wished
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
    film, viewer = film_or_404(film_id), request.user
    trained = Regions.of(request).asker.trained if viewer.is_authenticated else current_model()
    context = first_reviews(request, film, ReviewOrder.USEFUL) | {
        "credits": {name: in_given_order(film, name) for name in ("directors", "cast", "genres", "countries")},
        "other_names": other_names(film),
        "links": [outside for outside in related(OutsideId, film=film) if outside.url],
        "tags": public_tags(film, limit=TAGS_SHOWN),
        "counts": watched_and_wished(film),
        "similar": cards_by_id(viewer, similar_films(trained, film, limit=SIMILAR_SHOWN)),
        "reference": by_id(ReferenceScore, [film.pk]).get(film.pk),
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
    matches = closest_among(asker, split_integers(ids for _, ids in raters.rows(film.pk)), limit=RATERS_SHOWN)
    found = with_members(ratings_by.objects(film.pk, [match.other_id for match in matches]))
    by_member = {mark.member_id: mark for mark in found}
    return [(by_member[one.other_id], match_percent(one.similarity)) for one in matches if one.other_id in by_member]


@Prepared
def raters(film_id: Any) -> QuerySet[Mark, Any]:
    return Mark.objects.filter(film=film_id).public().rated().values_list("film").annotate(ids=Joined("member"))


@Prepared
def ratings_by(film_id: Any, member_ids: Any) -> QuerySet[Mark]:
    return Mark.objects.filter(film=film_id, member__in=member_ids).public().rated()


def marks_by_followed(viewer: Member, film: Film) -> Sequence[Mark]:
    return with_members(latest_by_followed.objects(viewer.pk, film.pk))


@Prepared
def latest_by_followed(member_id: Any, film_id: Any) -> QuerySet[Mark]:
    followed = Follow.objects.filter(member=member_id, other__is_active=True).values("other")
    marks = Mark.objects.public().filter(film=film_id, member__in=followed)
    # Ordered by the bare column, SQLite would walk all the film's marks in that order.
    return marks.order_by((F("moment") + 0).desc(nulls_last=True), "-pk")[:RATERS_SHOWN]
