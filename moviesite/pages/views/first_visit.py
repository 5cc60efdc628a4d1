from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.requests import MemberRequest
from moviesite.pages.cards import cards_by_id
from moviesite.pages.views.search import found_films, search_query

RESULTS_SHOWN = 4


@require_safe
@login_required
def first_visit(request: MemberRequest) -> HttpResponse:
    query = search_query(request)
    context = {"query": query, "found": cards_by_id(request.user, found_films(request.user, query)[:RESULTS_SHOWN])}
    return render(request, "pages/first_visit.html" + ("#found" if request.htmx else ""), context)
