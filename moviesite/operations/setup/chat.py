"""Takes the forms of the set-up page's chat section."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from moviesite.accounts.requests import MemberRequest
from moviesite.chat.announcing import add_channel, queue_test
from moviesite.chat.models import Channel
from moviesite.chat.tasks import send_now
from moviesite.core.errors import InputError
from moviesite.operations.setup.access import superuser_required
from moviesite.pages.navigation import read_or_post


@sensitive_post_parameters("address")
@read_or_post
@superuser_required
def chat_setup(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "setup/chat_page.html")
    # None if it was removed in another tab.
    channel = next((one for one in Channel.objects.all() if str(one.pk) == request.POST.get("channel")), None)
    match request.POST.get("action"):
        case "add":
            try:
                channel = add_channel(request.POST.get("address", ""), request.POST.get("language", ""))
            except InputError as refusal:
                return render(request, "setup/chat_page.html", {"error": str(refusal)})
            send_test(channel)
        case "test" if channel:
            send_test(channel)
        case "remove" if channel:
            channel.delete()
        case "test" | "remove":
            pass
        case _:
            raise BadRequest
    return redirect(reverse("setup", fragment="chat"))


def send_test(channel: Channel) -> None:
    queue_test(channel)
    send_now()
