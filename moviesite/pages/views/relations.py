from collections.abc import Callable
from dataclasses import dataclass

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBadRequest, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event
from django_stubs_ext import StrOrPromise

from moviesite.accounts import services
from moviesite.accounts.models import Member, Viewer
from moviesite.accounts.requests import MemberRequest
from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared
from moviesite.pages.navigation import previous_page
from moviesite.pages.notices import notify, refuse
from moviesite.pages.regions import Regions
from recommender.services.dismissals import dismiss, undismiss

ACTIONS: dict[str, tuple[Callable[[Member, Member], None], StrOrPromise]] = {
    "follow": (services.follow, _("You follow %(name)s.")),
    "unfollow": (services.unfollow, _("You no longer follow %(name)s.")),
    "block": (services.block, _("%(name)s is blocked.")),
    "unblock": (services.unblock, _("%(name)s is no longer blocked.")),
    "dismiss": (dismiss, _("%(name)s will not be suggested again.")),
    "undismiss": (undismiss, _("%(name)s may be suggested again.")),
}
OPPOSITES = {"follow": "unfollow", "dismiss": "undismiss"}


@dataclass(frozen=True)
class Relation:
    """How the viewer stands to a member."""

    following: bool = False
    followed_back: bool = False
    blocking: bool = False
    blocked: bool = False  # either way


def relation_between(viewer: Viewer, member: Member) -> Relation:
    if not viewer.is_authenticated or viewer == member:
        return Relation()
    blocking = viewer.blocks.filter(other=member).exists()
    return Relation(
        following=viewer.follows.filter(other=member).exists(),
        followed_back=member.follows.filter(other=viewer).exists(),
        blocking=blocking,
        blocked=blocking or member.blocks.filter(other=viewer).exists(),
    )


active_member = Prepared(lambda username: Member.objects.filter(is_active=True, username=username))


def member_or_404(username: str, among: QuerySet[Member] | None = None) -> Member:
    member = active_member.first(username) if among is None else among.filter(username=username).first()
    if member is None:
        raise Http404
    return member


@require_POST
@login_required
def relate(request: MemberRequest, username: str) -> HttpResponse:
    other = member_or_404(username)
    if (action := request.POST.get("action", "")) not in ACTIONS:
        return HttpResponseBadRequest()
    change, message = ACTIONS[action]
    try:
        change(request.user, other)
    except InputError as error:
        return refuse(request, str(error), previous_page(request, reverse("feed")))
    said = message % {"name": other}
    undo = {"action": OPPOSITES[action]} if action in OPPOSITES else None
    if not request.htmx:
        notify(request, said, url=request.path, undo=undo)
        return HttpResponseRedirect(previous_page(request, other.get_absolute_url()))
    if "live" not in request.POST:
        # The button toggles between Follow and Unfollow, so it needs no Undo.
        button = render(request, "parts/member_rows.html#follow", {"who": other, "following": action == "follow"})
        return trigger_client_event(button, "announce", {"message": said})
    if undo:
        undo |= {"live": request.POST["live"], "csrfmiddlewaretoken": get_token(request)}
    region = HttpResponse(Regions.of(request).render(request.POST["live"]))
    return trigger_client_event(region, "announce", {"message": said, "url": request.path, "undo": undo})
