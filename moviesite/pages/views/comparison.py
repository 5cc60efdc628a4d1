from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest
from moviesite.pages.navigation import page_of
from moviesite.pages.regions import Regions
from moviesite.pages.views.relations import member_or_404, relation_between
from recommender.services.people import PersonCard, person_card


@require_safe
@login_required
def compare(request: MemberRequest, username: str) -> HttpResponse:
    """The first films of each section, or with `?section=` all the films of one."""
    other = member_or_404(username)
    if (compared := Regions.of(request).comparison_with(other.pk)) is None:
        return redirect(other)
    context: dict[str, Any] = {"member": other, "relation": relation_between(request.user, other)}
    if section := compared.sections.get(request.GET.get("section", "")):
        page = page_of(request, section.film_ids)
        context |= {"section": section, "page": page, "cards": compared.cards(list(page))}
    return render(request, "pages/comparison.html", context | {"sections": list(compared.sections)})


def match_card(request: HttpRequest, other: Member) -> PersonCard | None:
    """None for a visitor, for oneself, and for a member who stays out of matching or has no public marks."""
    if not request.user.is_authenticated or request.user == other:
        return None
    return person_card(Regions.of(request).user_context, other)
