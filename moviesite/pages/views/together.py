from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.requests import MemberRequest
from moviesite.pages.cards import cards_by_id
from moviesite.pages.regions import PANEL_SIZE
from recommender.services.browsing import films_for_group
from recommender.services.users import user_context

MAX_COMPANIONS = 20


@require_safe
@login_required
def together(request: MemberRequest) -> HttpResponse:
    friends, named = list(request.user.friends().order_by("username")), set(request.GET.getlist("with"))
    companions = [friend for friend in friends if friend.username in named]
    fits = 0 < len(companions) <= MAX_COMPANIONS
    picks = films_for_group(user_context(request.user), companions, limit=PANEL_SIZE) if fits else []
    predicted = {pick.film_id: pick.predicted for pick in picks}
    cards = cards_by_id(request.user, list(predicted))
    for card in cards:
        card.stars_by = list(zip([request.user, *companions], predicted[card.film.pk], strict=True))
    context = {"friends": friends, "companions": companions, "cards": cards, "most": MAX_COMPANIONS}
    return render(request, "pages/together.html" + ("#results" if request.htmx else ""), context)
