from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Member
from moviesite.accounts.requests import SiteRequest
from moviesite.pages.member_charts import months_of_year
from moviesite.pages.views.relations import member_or_404
from moviesite.ratings.years import club, member
from moviesite.ratings.years.review import YearReview, can_be_reviewed, year_to_review
from moviesite.web.turns import turn


@require_safe
def member_year(request: SiteRequest, username: str, year: int) -> HttpResponse:
    """With `?public=1`, members see their own as others do."""
    whose = member_or_404(username, Member.objects.visible_to(request.user))
    if not can_be_reviewed(year):
        raise Http404
    is_own, public_only = whose == request.user, bool(request.GET.get("public"))
    with turn(request):
        review, site_scores, kindred = member.member_year(whose, year, request.user, public_only=public_only)
    against_site = {
        name: [(pick, site_scores[pick.film.pk] / 2) for pick in review.shelves[name]]
        for name in ("liked_more", "liked_less")
    }
    context = {
        "member": whose,
        "is_own": is_own,
        "public_only": public_only,
        "has_private": is_own and whose.marks.filter(private=True).exists(),
        "kindred": kindred,
    }
    return render(request, "pages/member_year.html", year_context(review) | context | against_site)


@require_safe
def club_year(request: SiteRequest, year: int) -> HttpResponse:
    if not can_be_reviewed(year):
        raise Http404
    with turn(request):
        review, member_count, keenest = club.club_year(year, request.user)
    context = year_context(review) | {"member_count": member_count, "keenest": keenest}
    return render(request, "pages/club_year.html", context)


def year_context(review: YearReview) -> dict[str, Any]:
    year = review.year
    # Links stop at an empty year, so that a crawler is not led through a century of them.
    leads_back = bool(review.films) or year >= year_to_review()
    return {
        "review": review,
        "year": year,
        "months_chart": months_of_year(review.months, year),
        "earlier": year - 1 if leads_back and can_be_reviewed(year - 1) else None,
        "later": year + 1 if can_be_reviewed(year + 1) else None,
    }
