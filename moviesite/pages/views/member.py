import datetime
from collections.abc import Callable
from functools import wraps
from itertools import groupby
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Member
from moviesite.accounts.requests import SiteRequest
from moviesite.accounts.services import followed_ids, follower_count
from moviesite.db.prepared import in_order
from moviesite.pages import member_charts
from moviesite.pages.mark_cards import MarkCard, diary_cards, mark_cards, plain_cards, review_cards
from moviesite.pages.member_forms import ORDER_NAMES, WISH_ORDER_NAMES, PeriodForm, SelectionForm
from moviesite.pages.navigation import page_of
from moviesite.pages.views.comparison import match_card
from moviesite.pages.views.relations import member_or_404, relation_between
from moviesite.ratings.diary import Diary
from moviesite.ratings.favourites import favourites_of, hidden_from_others
from moviesite.ratings.history import History
from moviesite.ratings.lists import MAX_LISTS, list_ids_of, lists_by_id, summaries
from moviesite.ratings.models import Mark
from moviesite.ratings.years.review import can_be_reviewed

FILMS_ON_PROFILE, REVIEWS_ON_PROFILE, LISTS_ON_PROFILE, FOLLOWS_ON_PROFILE = 5, 2, 3, 8
# A history this long has nearly every genre and decade, so its menus offer the site's, which are quicker to find.
LONG_HISTORY = 1000

Tab = tuple[str, dict[str, Any]]  # a template and its context


def member_page(tab: Callable[..., Tab]) -> Callable[..., HttpResponse]:
    """Find the member, honour blocks, and add what every tab shows."""

    @require_safe
    @wraps(tab)
    def view(request: SiteRequest, username: str, **arguments: str) -> HttpResponse:
        member, viewer = member_or_404(username), request.user
        relation = relation_between(viewer, member)
        context = {"member": member, "relation": relation, "is_own": member == viewer}
        if relation.blocked:
            return render(request, "pages/member_blocked.html", context, status=403)
        history = History(member, viewer)
        template, own_context = tab(request, member, history, **arguments)
        context |= {
            "history": history,
            "ratings_chart": member_charts.ratings_chart(history),
            "list_count": len(list_ids_of(member, viewer)),
        }
        return render(request, template, context | own_context)

    return view


@member_page
def profile(request: SiteRequest, member: Member, history: History) -> Tab:
    viewer = request.user
    watched, wished = (history.latest(status, FILMS_ON_PROFILE) for status in (Mark.Status.WATCHED, Mark.Status.WISH))
    reviews = list(history.reviews[:REVIEWS_ON_PROFILE]) if history.totals["reviewed"] else []
    cards = plain_cards(viewer, [*watched, *wished])
    followed, favourites = followed_ids(member, viewer), favourites_of(member, viewer)
    return "pages/member.html", {
        "match": match_card(request, member),
        "favourites": favourites,
        "hidden_favourites": hidden_from_others(member) if favourites and member == viewer else (),
        "watched": cards[: len(watched)],
        "wished": cards[len(watched) :],
        "reviewed": review_cards(viewer, history, reviews),
        "summaries": summaries(lists_by_id(list_ids_of(member, viewer)[:LISTS_ON_PROFILE])),
        "followed": in_order(Member, followed[:FOLLOWS_ON_PROFILE]),
        "follow_count": len(followed),
        "follower_count": follower_count(member, viewer),
    }


@member_page
def marks(request: SiteRequest, member: Member, history: History, status: str) -> Tab:
    form = SelectionForm(request.GET)
    chosen, is_long = form.selection(), history.totals[status] > LONG_HISTORY
    # Only ids are sorted, because an index holds them. Whole marks would each be read from the table first.
    page = page_of(request, history.select(status, chosen).values_list("pk", flat=True))
    return "pages/member_marks.html", {
        "status": status,
        "total": history.totals[status],
        "chosen": chosen,
        "orders": WISH_ORDER_NAMES if status == Mark.Status.WISH else ORDER_NAMES,
        "scores": sorted(history.scores, reverse=True),
        "genres": form.genres() if is_long else history.genres(status),
        "decades": form.decades() if is_long else reversed(history.decades(status)),
        "tags": history.tags(status),
        "page": page,
        "cards": mark_cards(request.user, history, in_order(Mark, list(page))),
    }


@member_page
def diary(request: SiteRequest, member: Member, history: History) -> Tab:
    diary, (year, month) = Diary(history.marks), PeriodForm(request.GET).period()
    months, page = diary.months(), page_of(request, diary.days(year, month))
    cards = diary_cards(request.user, history, diary.entries(page))
    return "pages/member_diary.html", {
        "page": page,
        "months": [(start, months[start], list(group)) for start, group in groupby(cards, month_of)],
        "year": year,
        "has_review": year and can_be_reviewed(year),
        "years_chart": member_charts.years_chart(months),
        "months_chart": year and member_charts.months_chart(months, year),
        "undated": history.totals[Mark.Status.WATCHED] - diary.film_count,
    }


@member_page
def reviews(request: SiteRequest, member: Member, history: History) -> Tab:
    page = page_of(request, history.reviews)
    cards = review_cards(request.user, history, page)
    return "pages/member_reviews.html", {"page": page, "cards": cards}


@member_page
def lists(request: SiteRequest, member: Member, history: History) -> Tab:
    page = page_of(request, member.lists.visible_to(request.user).latest_first())
    return "pages/member_lists.html", {"page": page, "summaries": summaries(page), "most": MAX_LISTS}


@member_page
def charts(request: SiteRequest, member: Member, history: History) -> Tab:
    return "pages/member_charts.html", {
        "genres_chart": member_charts.genres_chart(history),
        "decades_chart": member_charts.decades_chart(history),
        "years_chart": member_charts.years_chart(Diary(history.marks).months()),
    }


def month_of(card: MarkCard) -> datetime.date:
    assert card.viewing
    return card.viewing.date.replace(day=1)
