from collections import Counter

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from moviesite.catalog.models import Film, Person
from moviesite.pages.browsing import scored_cards
from moviesite.pages.navigation import page_of
from moviesite.ratings.explore import Order, films_of
from moviesite.ratings.models import best_known_first

ORDERS: dict[str, str] = {Order.NEWEST: "year", Order.POPULAR: "renown__popularity", Order.BEST: "renown__merit"}
ROLES = ("directors", "cast")
PARTNERS_SHOWN = 8
FILMS_FOR_A_PARTNER = 2


@require_safe
def person(request: HttpRequest, person_id: int) -> HttpResponse:
    viewer = request.user
    person = get_object_or_404(Person.objects.visible_to(viewer), pk=person_id)
    order = request.GET["order"] if request.GET.get("order") in ORDERS else Order.NEWEST
    role = request.GET["role"] if request.GET.get("role") in ROLES else ""
    by_role = {
        name: set(films_of(person.pk, (name,)).visible_to(viewer).values_list("pk", flat=True)) for name in ROLES
    }
    films = (
        films_of(person.pk)
        .visible_to(viewer)
        .order_by(F(ORDERS[order]).desc(nulls_last=True), best_known_first(), "pk")
    )
    film_ids = list(films.values_list("pk", flat=True))
    page = page_of(request, [film_id for film_id in film_ids if not role or film_id in by_role[role]])
    context = {
        "person": person,
        "directed": len(by_role["directors"]),
        "acted": len(by_role["cast"]),
        "orders": [Order(name) for name in ORDERS],
        "order": order,
        "role": role,
        "page": page,
        "cards": scored_cards(viewer, list(page)),
        "partners": partners(person, film_ids),
    }
    return render(request, "pages/person.html", context)


def partners(person: Person, film_ids: list[int]) -> list[tuple[Person, int]]:
    """Who has made the most films with them, and how many."""
    directing, acting = (
        role.through.objects.filter(film__in=film_ids).exclude(person=person).values_list("person", "film")
        for role in (Film.directors, Film.cast)
    )
    shared = Counter(person_id for person_id, _film in sorted(directing.union(acting)))
    often = {pk: count for pk, count in shared.most_common(PARTNERS_SHOWN) if count >= FILMS_FOR_A_PARTNER}
    people = Person.objects.in_bulk(often)
    return [(people[pk], count) for pk, count in often.items()]
