"""Atom feeds. A key's holder gets nothing private, even their own: feed readers often share what they fetch."""

import datetime
import re
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import reverse
from django.utils import translation
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape, linebreaks
from django.utils.translation import gettext as _
from django.views.decorators.http import conditional_page, require_safe

from moviesite.accounts.feed_keys import opened_by_feed_key
from moviesite.accounts.models import Member, blocked_around
from moviesite.accounts.requests import SiteRequest, link_to
from moviesite.accounts.site_name import site_name
from moviesite.conversation.wording import name_of
from moviesite.pages.views.relations import member_or_404
from moviesite.ratings.models import Review
from moviesite.screenings.models import Screening
from moviesite.screenings.wording import headline_of, time_of
from moviesite.web.reversing import url_for

FEED_LENGTH = 50
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Entry = dict[str, Any]  # the arguments of `Atom1Feed.add_item`


@require_safe
@opened_by_feed_key
@conditional_page
def club_reviews(request: SiteRequest) -> HttpResponse:
    return atom(request, _("Reviews"), reverse("home"), review_entries(request, Review.objects.all()))


@require_safe
@opened_by_feed_key
@conditional_page
def member_reviews(request: SiteRequest, username: str) -> HttpResponse:
    member = member_or_404(username, Member.objects.visible_to(request.user))
    entries = review_entries(request, member.reviews.all())
    return atom(request, f"{member} · {_('Reviews')}", url_for("member_reviews", member.username), entries)


@require_safe
@opened_by_feed_key
@conditional_page
def screenings(request: SiteRequest) -> HttpResponse:
    latest = Screening.objects.visible_to(request.user).select_related("film").order_by("-updated", "-pk")
    entries = [
        {
            "title": headline_of(screening),
            "link": link_to(request, screening.get_absolute_url()),
            "unique_id": screening.uid.urn,
            "description": escape(time_of(screening)),
            "pubdate": screening.created,
            "updateddate": screening.updated,
        }
        for screening in latest[:FEED_LENGTH]
    ]
    return atom(request, _("Screenings"), reverse("screenings"), entries)


def review_entries(request: SiteRequest, reviews: QuerySet[Review]) -> list[Entry]:
    shown = (Review.objects.shown().published(blocked_around(request.user)) & reviews).filter(moment__isnull=False)
    latest = shown.select_related("member", "film", "mark").order_by("-moment", "-pk")[:FEED_LENGTH]
    return [review_entry(review, link_to(request, review.get_absolute_url())) for review in latest]


def review_entry(review: Review, link: str) -> Entry:
    score = None if review.mark.private else review.mark.score
    written = datetime.datetime.fromtimestamp(review.moment or 0, datetime.UTC)
    text = _("This review gives away the plot") if review.spoiler else review.text
    return {
        "title": name_of(review) + (f" · {score / 2:g}★" if score else ""),
        "link": link,
        "unique_id": link,
        "description": linebreaks(text, autoescape=True),
        "author_name": str(review.member),
        "pubdate": written,
        "updateddate": written,
    }


def atom(request: SiteRequest, title: str, page: str, entries: Iterable[Entry]) -> HttpResponse:
    """It has no Last-Modified, which an edited or withdrawn entry would not move. Its ETag covers those."""
    address = link_to(request, request.path)  # without the key
    about: dict[str, Any] = {
        "title": f"{site_name()} · {title}",
        "link": link_to(request, page),
        "description": "",
        "author_name": site_name(),
        "language": translation.get_language(),
        "feed_guid": address,
    }
    feed = Atom1Feed(**fit_for_xml(about))
    for entry in entries:
        feed.add_item(**fit_for_xml(entry))
    return HttpResponse(feed.writeString("utf-8"), content_type=feed.content_type)


def fit_for_xml(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: NOT_IN_XML.sub("", value) if isinstance(value, str) else value for name, value in fields.items()}
