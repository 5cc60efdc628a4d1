"""Screenings for calendars, and the settings page with a member's secret feed addresses."""

import datetime
from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from moviesite.accounts.feed_keys import feed_address, feed_key_of, opened_by_feed_key, renew_feed_key, revoke_feed_key
from moviesite.accounts.requests import MemberRequest, SiteRequest, link_to
from moviesite.accounts.site_name import site_name
from moviesite.pages.navigation import read_or_post
from moviesite.pages.views.screenings import screening_or_404
from moviesite.screenings.calendars import as_calendar
from moviesite.screenings.reading import evenings, screenings_for

CONTENT_TYPE = "text/calendar; charset=utf-8"
FEED_LOOKS_BACK = datetime.timedelta(days=90)
FEED_LENGTH = 300
FEEDS = {  # labels by the name of the view
    "screenings_calendar": gettext_lazy("Screenings, for a calendar"),
    "screenings_atom": gettext_lazy("Screenings, for a feed reader"),
    "reviews_atom": gettext_lazy("The club's reviews, for a feed reader"),
}


@require_safe
def screening_file(request: SiteRequest, screening_id: int) -> HttpResponse:
    shown = evenings(request.user, [screening_or_404(request, screening_id)])
    headers = {"Content-Disposition": f'attachment; filename="screening-{screening_id}.ics"'}
    return HttpResponse(as_calendar(shown, partial(link_to, request)), CONTENT_TYPE, headers=headers)


@require_safe
@opened_by_feed_key
def screenings_calendar(request: SiteRequest) -> HttpResponse:
    recent = screenings_for(request.user).filter(starts__gt=timezone.now() - FEED_LOOKS_BACK)
    shown = evenings(request.user, recent.order_by("-starts", "pk")[:FEED_LENGTH])
    name = f"{site_name()} · {_('Screenings')}"
    return HttpResponse(as_calendar(shown, partial(link_to, request), feed_name=name), CONTENT_TYPE)


@read_or_post
@login_required
def feed_settings(request: MemberRequest) -> HttpResponse:
    member = request.user
    key = feed_key_of(member)
    if request.method != "POST":
        feeds = [(label, feed_address(request, name, key)) for name, label in FEEDS.items()] if key else []
        return render(request, "pages/settings_feeds.html", {"feeds": feeds})
    match request.POST.get("action"):
        case "make" if key is None:  # From an older tab, it must not end an address that is in use.
            renew_feed_key(member)
        case "renew":
            renew_feed_key(member)
            messages.success(request, _("You have a new secret address. The old one no longer works."))
        case "revoke":
            revoke_feed_key(member)
            messages.success(request, _("Your secret address no longer works."))
    return redirect("feed_settings")
