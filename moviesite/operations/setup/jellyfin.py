"""Takes the forms of the set-up page's Jellyfin section, and lists the films that need an admin's eye."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from moviesite.accounts.requests import MemberRequest
from moviesite.core.errors import InputError
from moviesite.operations.setup.access import superuser_required
from moviesite.pages.navigation import page_of, read_or_post
from moviesite.sources.jellyfin import control
from moviesite.sources.jellyfin.forms import ServerForm
from moviesite.sources.jellyfin.models import Item, Server


@sensitive_post_parameters("key")
@read_or_post
@superuser_required
def jellyfin_setup(request: MemberRequest) -> HttpResponse:
    action, error = request.POST.get("action"), ""
    form = ServerForm(request.POST) if action == "connect" else None
    if request.method == "POST" and (form is None or form.is_valid()):
        try:
            if form:
                control.set_server(**form.cleaned_data)
            elif action == "choose":
                control.choose_libraries(request.POST.getlist("library"))
            elif action == "sync":
                control.request_sync()
            elif action == "disconnect":
                control.disconnect()
            else:
                raise BadRequest
        except InputError as refusal:
            error = str(refusal)
        else:
            return redirect(reverse("setup", fragment="jellyfin"))
    items = Item.objects.exclude(outcome=Item.Outcome.MATCHED).order_by("outcome", "title", "key")
    context = {"form": form, "error": error, "server": Server.objects.first(), "page": page_of(request, items)}
    return render(request, "setup/jellyfin_page.html", context)
