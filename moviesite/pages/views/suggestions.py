from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.requests import MemberRequest
from moviesite.pages.forms import SuggestionForm


@require_safe
@login_required
def films_for_you(request: MemberRequest) -> HttpResponse:
    template = "pages/films_for_you.html" + ("#results" if request.htmx else "")
    return render(request, template, {"form": SuggestionForm(request.GET)})


@require_safe
@login_required
def people_for_you(request: MemberRequest) -> HttpResponse:
    return render(request, "pages/people_for_you.html", {"form": SuggestionForm(request.GET)})
