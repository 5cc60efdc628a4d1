from http import HTTPStatus

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from moviesite.accounts.requests import MemberRequest
from moviesite.core.errors import InputError
from moviesite.pages.navigation import id_from, read_or_post
from moviesite.sources.jellyfin import control
from moviesite.sources.jellyfin.models import Link, LinkRequest, Problem, Server

FILMS_ASKED_ABOUT = 5


@read_or_post
@login_required
def jellyfin_account(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        return act(request)
    waiting = LinkRequest.objects.filter(member=request.user).first()
    if waiting and waiting.is_expired and not waiting.problem:
        waiting.problem = Problem.EXPIRED
    if request.htmx and waiting and not waiting.problem and waiting.code == request.GET.get("shown"):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    context = {"server": Server.connected(), "link": Link.objects.filter(member=request.user).first()}
    return render(request, "pages/settings_jellyfin.html", context | {"waiting": waiting})


def act(request: MemberRequest) -> HttpResponse:
    match request.POST.get("action"):
        case "link":
            try:
                control.request_link(request.user, wants_history="history" in request.POST)
            except InputError as error:
                messages.error(request, str(error))
        case "cancel":
            control.unlink(request.user)
        case "unlink":
            control.unlink(request.user)
            messages.success(request, _("Your Jellyfin account is unlinked. Your viewings stay."))
        case "skip":
            control.stop_asking(request.user, list(map(id_from, request.POST.getlist("film")[:FILMS_ASKED_ABOUT])))
            return redirect("home")
        case _other:
            raise BadRequest
    return redirect("jellyfin_account")
