import logging

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moviesite.accounts.requests import SiteRequest
from moviesite.core.errors import InputError
from moviesite.pages.forms import MarkForm
from moviesite.pages.mark_actions import perform
from moviesite.pages.navigation import film_or_404, previous_page
from moviesite.pages.notices import notify, refuse
from moviesite.pages.privacy import is_locked
from moviesite.pages.regions import Regions
from moviesite.pages.waiting_marks import keep_until_sign_in
from moviesite.ratings.services import MarkNotEmptyError

logger = logging.getLogger(__name__)

MAX_REGIONS = 6


@require_POST
def mark(request: SiteRequest, film_id: int) -> HttpResponse:
    """Every button of the widget and the record. Without JavaScript it redirects; with it, it answers in JSON."""
    film, form, member = film_or_404(request, film_id), MarkForm(request.POST), request.user
    back = previous_page(request, film.get_absolute_url())
    if not form.is_valid():
        no_stars, stale = _("Choose from half a star to five stars."), _("Not saved: reload the page and try again.")
        return refuse(request, no_stars if "score" in form.errors else stale, back)
    if not member.is_authenticated:
        keep_until_sign_in(request, film, form.cleaned_data)
        return HttpResponse(status=401) if request.htmx else redirect_to_login(back)
    try:
        done = perform(request, member, film, form.cleaned_data)
    except MarkNotEmptyError as error:
        link = reverse("remove_mark", args=[film.pk], query={"next": back})
        return refuse(request, str(error), back, offer={"label": _("Remove mark…"), "link": link})
    except InputError as error:
        return refuse(request, str(error), back)
    except ValidationError as error:
        return refuse(request, " ".join(error.messages), back)
    if not request.htmx:
        notify(request, done.message, url=request.path, undo=done.undo, offer=done.offer)
        return HttpResponseRedirect(back)
    stored = done.mark
    return JsonResponse(
        {
            "status": stored.status if stored else "",
            "wished": bool(stored and stored.is_wished),
            "score": stored and stored.score,
            "private": is_locked(request, done.film, stored),
            "message": done.message,
            "undo": done.undo,
            "offer": done.offer,
            "regions": live_regions(request),
        }
    )


def live_regions(request: SiteRequest) -> dict[str, str]:
    rendered: dict[str, str] = {}
    for url in request.POST.getlist("live")[:MAX_REGIONS]:
        try:
            rendered[url] = Regions.of(request).render(url)
        except Exception:
            # The mark is saved by now, and an error reply would tell the member that it is not.
            logger.exception("Could not render the region %r", url)
    return rendered
