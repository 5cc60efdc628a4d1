from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts import services
from moviesite.accounts.models import Member
from moviesite.accounts.requests import MemberRequest, SiteRequest
from moviesite.pages.activity import activities
from moviesite.pages.navigation import film_or_404, page_of
from moviesite.pages.regions import Regions
from moviesite.pages.views.relations import member_or_404
from moviesite.ratings.favourites import favourites_by_member
from moviesite.ratings.feed import MOST_ENTRIES, club_feed, feed_of
from moviesite.ratings.wishers import wishers_of
from recommender.services.people import cards_by_member

ENTRIES_PER_PAGE, FILMS_EACH = 8, 2
PAGE_NUMBERS = {str(number): number for number in range(1, MOST_ENTRIES // ENTRIES_PER_PAGE + 1)}
FACES_SHOWN = 8


@require_safe
@login_required
def feed(request: MemberRequest, *, whole_club: bool = False) -> HttpResponse:
    member = request.user
    number = PAGE_NUMBERS.get(request.GET.get("page", ""), 1)
    # One more than is shown tells whether there is another page, without counting them all.
    entries = (club_feed if whole_club else feed_of)(member, min(number * ENTRIES_PER_PAGE + 1, MOST_ENTRIES))
    page = Paginator(entries, ENTRIES_PER_PAGE).get_page(number)
    follows = services.follows_of(member, member)
    context = {
        "whole_club": whole_club,
        "page": page,
        "activities": activities(member, list(page), films_each=FILMS_EACH),
        "faces": follows[:FACES_SHOWN],
        "follow_count": follows.count(),
        "follower_count": services.follower_count(member, member),
    }
    return render(request, "pages/feed.html", context)


@require_safe
def roster(request: SiteRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    context = member_rows(request, services.find_members(request.user, query))
    shown = list(context["page"])
    context |= {"query": query, "favourites": favourites_by_member(shown, request.user)}
    if request.user.is_authenticated:
        context["matches"] = cards_by_member(Regions.of(request).user_context, shown)
    return render(request, "pages/members.html", context)


@require_safe
def wishers(request: SiteRequest, film_id: int) -> HttpResponse:
    film = film_or_404(request, film_id)
    return render(request, "pages/wishers.html", member_rows(request, wishers_of(film, request.user)) | {"film": film})


@require_safe
def follows(request: HttpRequest, username: str, *, followers: bool = False) -> HttpResponse:
    member = member_or_404(username, Member.objects.visible_to(request.user))
    members = (services.followers_of if followers else services.follows_of)(member, request.user)
    count = services.follower_count(member, request.user) if followers else None
    context = member_rows(request, members, count) | {"member": member, "followers": followers}
    if followers and member == request.user:
        del context["follower_ids"]  # Here "follows you" goes without saying.
    return render(request, "pages/follows.html", context)


def member_rows(request: HttpRequest, members: QuerySet[Member], count: int | None = None) -> dict[str, Any]:
    page, viewer = page_of(request, members, count), request.user
    if not viewer.is_authenticated:
        return {"page": page}
    shown = list(page)
    return {
        "page": page,
        "followed_ids": set(viewer.follows.filter(other__in=shown).values_list("other", flat=True)),
        "follower_ids": set(viewer.follows_received.filter(member__in=shown).values_list("member", flat=True)),
    }
