from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from moviesite.catalog.models import Film
from moviesite.pages.cards import cards_by_id
from moviesite.ratings.services import find_mark
from recommender.services.browsing import similar_films
from recommender.services.trained import current_model

SIMILAR_SHOWN = 10
RATERS_SHOWN = 8


@require_safe
def film(request: HttpRequest, film_id: int) -> HttpResponse:
    film, viewer = get_object_or_404(Film, pk=film_id), request.user
    others = film.marks.visible_to(viewer).rated().exclude(member=viewer.pk or 0)
    latest = list(others.order_by("-pk").values_list("pk", flat=True)[:RATERS_SHOWN])
    context = {
        "film": film,
        "mark": find_mark(viewer, film) if viewer.is_authenticated else None,
        "credits": {name: in_given_order(film, name) for name in ("directors", "cast", "genres", "countries")},
        "other_names": other_names(film),
        "links": [outside for outside in film.outside_ids.all() if outside.url],
        "similar": cards_by_id(viewer, similar_films(current_model(), film, limit=SIMILAR_SHOWN)),
        "latest_ratings": film.marks.filter(pk__in=latest).select_related("member").newest_first(),
    }
    return render(request, "pages/film.html", context)


def in_given_order(film: Film, relation: str) -> list[object]:
    label = getattr(film, relation).target_field_name
    links = getattr(Film, relation).through.objects.filter(film=film).select_related(label).order_by("pk")
    return [getattr(link, label) for link in links]


def other_names(film: Film) -> list[str]:
    names = dict.fromkeys([film.title_zh, film.title_en, *(alias.name for alias in film.aliases.all())])
    return [name for name in names if name not in ("", film.title, film.second_title)]
