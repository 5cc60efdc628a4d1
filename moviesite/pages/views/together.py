import re

from django import forms
from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.requests import MemberRequest
from moviesite.pages.cards import cards_by_id
from moviesite.pages.forms import FilmFilterForm
from moviesite.pages.regions import PANEL_SIZE
from moviesite.ratings.explore import Length, themes_in_use
from moviesite.screenings.reading import companions_at, screenings_for
from recommender.services.groups import (
    MAX_PEOPLE,
    Everyone,
    GroupTooLargeError,
    UnknownCompanionsError,
    films_for_group,
    find_companions,
    possible_companions,
)

FILTERS = ("genre", "theme", "decade", "length", "in_library")
SCREENINGS_OFFERED = 50
TYPED_NAME = re.compile(r"[^\s,，、]+")


class GroupForm(FilmFilterForm):
    everyone = forms.ChoiceField(choices=Everyone, required=False)
    screening = forms.IntegerField(min_value=1, max_value=2**31, required=False)
    theme = forms.IntegerField(min_value=1, max_value=2**31, required=False)
    length = forms.ChoiceField(choices=Length, required=False)
    in_library = forms.BooleanField(required=False)


@require_safe
@login_required
def together(request: MemberRequest) -> HttpResponse:
    member, form = request.user, GroupForm(request.GET)
    chosen, ticked, typed = form.chosen, request.GET.getlist("with"), request.GET.get("names", "")
    screenings = list(screenings_for(member).not_started().coming()[:SCREENINGS_OFFERED])
    screening = next((one for one in screenings if one.pk == chosen.get("screening")), None)
    names = ticked + TYPED_NAME.findall(typed) + (companions_at(member, screening) if screening else [])
    try:
        companions, problem = find_companions(member, names, chosen.get("everyone")), ""
    except (GroupTooLargeError, UnknownCompanionsError) as error:
        companions, problem = [], str(error)
    filters = {name: chosen[name] for name in FILTERS if chosen.get(name)}
    picks = films_for_group(member, companions, limit=PANEL_SIZE, **filters) if companions or screening else []
    reasons = {pick.film_id: pick.reason for pick in picks}
    cards = cards_by_id(member, list(reasons))
    for card in cards:
        card.reason = reasons[card.film.pk]
    context = {"cards": cards, "problem": problem, "people": len(companions) + 1, "filters": filters}
    context["screening"] = screening
    if request.htmx:
        return render(request, "pages/together.html#results", context)
    named = Q(username__in=ticked[:MAX_PEOPLE])
    choices = {
        "form": form,
        "listed": possible_companions(member).filter(named | Q(pk__in=member.follows.values("other"))),
        "ticked": set(ticked),
        "typed": typed,
        "screenings": screenings,
        "crowds": Everyone,
        "themes": themes_in_use(),
        "lengths": Length,
        "most": MAX_PEOPLE,
    }
    return render(request, "pages/together.html", context | choices)
