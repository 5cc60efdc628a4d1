from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.requests import SiteRequest
from moviesite.catalog.facts import in_given_order, other_names
from moviesite.catalog.models import Authority, OutsideId
from moviesite.catalog.provenance import RELATIONS, facts_from
from moviesite.db.prepared import related, with_id
from moviesite.pages.cards import cards_by_id
from moviesite.pages.navigation import film_or_404
from moviesite.pages.regions import Regions
from moviesite.pages.views.reviews import first_reviews
from moviesite.ratings.models import Mark, ReferenceScore
from moviesite.ratings.records import public_tags
from moviesite.ratings.reviews import ReviewOrder
from moviesite.ratings.scores import watched_and_wished
from moviesite.ratings.services import find_mark
from moviesite.ratings.wishers import first_wishers
from recommender.services.browsing import similar_films, similar_films_for
from recommender.services.raters import marks_by_followed, ratings_by_matches
from recommender.services.trained import current_model

SIMILAR_SHOWN = 10
TAGS_SHOWN = 12
NOT_SHOWN_AS_FACTS = {"fame", "regard", "kind", "themes"}


@require_safe
def film(request: SiteRequest, film_id: int) -> HttpResponse:
    film, viewer = film_or_404(request, film_id), request.user
    if viewer.is_authenticated:
        similar = similar_films_for(Regions.of(request).user_context, film, limit=SIMILAR_SHOWN)
    else:
        similar = similar_films(current_model(), film, viewer, limit=SIMILAR_SHOWN)
    Regions.of(request).films_asked_for[film.pk] = film
    built_in = facts_from(film.pk, Authority.BUILT_IN)
    counts = watched_and_wished(film)
    context = first_reviews(request, film, ReviewOrder.USEFUL) | {
        "credits": {name: in_given_order(film, name) for name in RELATIONS},
        "model_written": bool(built_in - NOT_SHOWN_AS_FACTS),
        "model_labelled": "themes" in built_in,
        "other_names": other_names(film),
        "links": [outside for outside in related(OutsideId, film=film) if outside.url],
        "tags": public_tags(film, limit=TAGS_SHOWN),
        "counts": counts,
        "wishers": first_wishers(film, viewer) if counts[Mark.Status.WISH] else [],
        "similar": cards_by_id(viewer, similar),
        "reference": with_id(ReferenceScore, film.pk),
    }
    if viewer.is_authenticated:
        context |= {
            "mark": find_mark(viewer, film),
            "matches": ratings_by_matches(Regions.of(request).user_context, film),
            "friends": marks_by_followed(viewer, film),
        }
    return render(request, "pages/film.html", context)
