import json
import logging

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moviesite.accounts.requests import SiteRequest
from moviesite.errors import InputError
from moviesite.pages.forms import MarkForm
from moviesite.pages.mark_actions import perform
from moviesite.pages.navigation import film_or_404, previous_page
from moviesite.pages.regions import Regions
from moviesite.pages.waiting_marks import keep_until_sign_in
from moviesite.ratings.services import find_mark

logger = logging.getLogger(__name__)

MAX_REGIONS = 6


@require_POST
def mark(request: SiteRequest, film_id: int) -> HttpResponse:
    """Every button of the star widget. Without JavaScript it redirects; with it, it answers in JSON."""
    film, form, member = film_or_404(request, film_id), MarkForm(request.POST), request.user
    back = previous_page(request, film.get_absolute_url())
    if not form.is_valid():
        return refuse(request, _("Choose from half a star to five stars."), back)
    if not member.is_authenticated:
        keep_until_sign_in(request, film, form.cleaned_data)
        return HttpResponse(status=401) if request.htmx else redirect_to_login(back)
    try:
        done = perform(request, member, film, form.cleaned_data)
    except InputError as error:
        return refuse(request, str(error), back)
    if not request.htmx:
        undo = json.dumps({"url": request.path, "fields": done.undo}) if done.undo else ""
        messages.success(request, done.message, extra_tags=undo)
        return HttpResponseRedirect(back)
    stored = find_mark(member, film)
    return JsonResponse(
        {
            "status": stored.status if stored else "",
            "score": stored and stored.score,
            "private": stored.private if stored else member.private_by_default,
            "message": done.message,
            "undo": done.undo,
            "regions": live_regions(request),
        }
    )


def live_regions(request: SiteRequest) -> dict[str, str]:
    drawn: dict[str, str] = {}
    for address in request.POST.getlist("live")[:MAX_REGIONS]:
        try:
            drawn[address] = Regions.of(request).draw(address)
        except Exception:
            # The mark is saved by now, and an error reply would tell the member that it is not.
            logger.exception("Could not draw the region %r", address)
    return drawn


def refuse(request: SiteRequest, message: str, back: str) -> HttpResponse:
    if request.htmx:
        return JsonResponse({"message": message}, status=400)
    messages.error(request, message)
    return HttpResponseRedirect(back)
