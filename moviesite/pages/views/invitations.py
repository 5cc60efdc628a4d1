from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from moviesite.accounts import invitations
from moviesite.accounts.requests import MemberRequest
from moviesite.core.errors import InputError
from moviesite.pages.navigation import id_from, read_or_post


@read_or_post
@login_required
def invite(request: MemberRequest) -> HttpResponse:
    member = request.user
    if request.method == "POST":
        try:
            if "revoke" in request.POST:
                invitations.revoke_link(member, id_from(request.POST["revoke"]))
            else:
                invitations.make_link(member, latest_seen=id_from(request.POST.get("latest", "")))
        except InputError as error:
            messages.error(request, str(error))
        return redirect("invite")
    recent = list(invitations.recent_links(member))
    context = {
        "links": [(one, invitations.link_of(request, one)) for one in recent if not one.uses],
        "latest": recent[-1].pk if recent else 0,
        "guests": invitations.guests_of(member).order_by("-pk"),
        "most": invitations.LINKS_A_WEEK,
    }
    return render(request, "pages/settings_invite.html", context)
