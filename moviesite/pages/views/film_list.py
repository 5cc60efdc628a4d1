from collections import Counter

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.catalog.facts import linked_ids
from moviesite.catalog.models import Country, N, Person, Theme
from moviesite.catalog.visibility import has_films
from moviesite.db.prepared import has_rows, in_order
from moviesite.pages.browsing import scored_cards
from moviesite.pages.forms import FilmFilterForm
from moviesite.pages.navigation import ROWS_PER_PAGE, page_of
from moviesite.ratings.explore import (
    MOST_FILMS_LISTED,
    Length,
    Order,
    Selection,
    common_tags,
    countries_in_use,
    themes_in_use,
)
from moviesite.ratings.models import ReferenceScore

LAST_PAGE = MOST_FILMS_LISTED // ROWS_PER_PAGE
TAGS_SHOWN, PEOPLE_SHOWN, THEMES_SHOWN = 20, 12, 12
FILTERS = ["genre", "country", "decade", "person", "tag", "unseen", "theme", "length", "series", "in_library"]


class ExploreForm(FilmFilterForm):
    order = forms.ChoiceField(choices=Order, required=False)
    country = forms.IntegerField(min_value=1, max_value=2**31, required=False)
    person = forms.IntegerField(min_value=1, max_value=2**31, required=False)
    tag = forms.CharField(required=False)
    unseen = forms.BooleanField(required=False)
    theme = forms.IntegerField(min_value=1, max_value=2**31, required=False)
    length = forms.ChoiceField(choices=Length, required=False)
    series = forms.BooleanField(required=False)
    in_library = forms.BooleanField(required=False)
    page = forms.IntegerField(min_value=1, required=False)

    def countries(self) -> list[Country]:
        return countries_in_use()

    def themes(self) -> list[Theme]:
        return themes_in_use()


@require_safe
def film_list(request: HttpRequest) -> HttpResponse:
    form, viewer = ExploreForm(request.GET), request.user
    chosen = form.chosen
    filters = {name: chosen[name] for name in FILTERS if chosen.get(name)}
    order, number = chosen.get("order") or Order.POPULAR, min(chosen.get("page") or 1, LAST_PAGE)
    # One film past this page says whether there is another, without counting them all.
    limit = number * ROWS_PER_PAGE + (number < LAST_PAGE)
    page = page_of(request, Selection(viewer, **filters).film_ids(order, limit))
    cards = scored_cards(viewer, list(page))
    context = {
        "form": form,
        "filters": filters,
        "orders": list(Order),
        "order": order,
        "page": page,
        "cards": cards,
        "has_fame": any(card.film.fame for card in cards),
        "person": Person.objects.visible_to(viewer).filter(pk=filters["person"]).first()
        if "person" in filters
        else None,
        "people": people_in(list(page)),
        "themes": themes_in(list(page)),
        "lengths": list(Length),
        "tags": common_tags(viewer, TAGS_SHOWN),
        "has_reference": has_rows(ReferenceScore),
        "has_films": bool(page) or has_films(viewer),
    }
    return render(request, "pages/film_list.html", context)


def themes_in(film_ids: list[int]) -> list[Theme]:
    """The commonest among these films. The whole vocabulary is in a menu."""
    return commonest(Theme, linked_ids("themes").values(film_ids), THEMES_SHOWN)


def people_in(film_ids: list[int]) -> list[Person]:
    """Those with the most of these films, and among equals the directors and leads."""
    credits = [pk for role in ("directors", "cast") for pk in linked_ids(role).values(film_ids)]
    return commonest(Person, credits, PEOPLE_SHOWN)


def commonest(model: type[N], ids: list[int], limit: int) -> list[N]:
    return in_order(model, [pk for pk, _films in Counter(ids).most_common(limit)])
