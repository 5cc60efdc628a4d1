"""Signing in, signing up and connecting an account through OpenID Connect."""

import time
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from allauth.account.forms import ReauthenticateForm
from allauth.account.utils import complete_signup, perform_login
from allauth.decorators import rate_limit
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from moviesite.accounts import connections, oidc, usernames
from moviesite.accounts.access import INVITATION_PARAMETER, may_sign_up
from moviesite.accounts.requests import MemberRequest
from moviesite.core.errors import InputError
from moviesite.pages.navigation import on_this_site, read_or_post

Request = TypeVar("Request", bound=HttpRequest)

NEWCOMER = "oidc_newcomer"  # In the session, from the provider's answer until a username is chosen.
SECONDS_TO_CHOOSE = 900
LONGEST_CARRIED = 2000


class UsernameForm(forms.Form):
    username = forms.CharField(
        label=gettext_lazy("Username"), max_length=usernames.MAX_LENGTH, validators=usernames.VALIDATORS
    )


def needs_provider(view: Callable[[Request], HttpResponse]) -> Callable[[Request], HttpResponse]:
    @wraps(view)
    def guarded(request: Request) -> HttpResponse:
        if not settings.OIDC:
            raise Http404
        try:
            return view(request)
        except oidc.SignInError as error:
            return render(request, "account/oidc_failed.html", {"message": str(error)}, status=error.status)

    return never_cache(guarded)


def leave_for_provider(request: HttpRequest, errand: oidc.Errand) -> HttpResponse:
    """A page that moves on by itself, and not a redirect.

    Browsers hold every redirect after a form to the CSP's `form-action`, and a provider may pass through any hosts.
    """
    url = iri_to_uri(oidc.authorization_url(request, errand))
    response = render(request, "account/oidc_leaving.html", {"url": url})
    response["Refresh"] = f"0; url={url}"
    return response


@needs_provider
@require_POST
@rate_limit(action="login")  # type: ignore[untyped-decorator]
def sign_in(request: HttpRequest) -> HttpResponse:
    next_url, invitation = (request.POST.get(name, "")[:LONGEST_CARRIED] for name in ("next", INVITATION_PARAMETER))
    next_url = on_this_site(request, next_url, "")
    if request.user.is_authenticated:
        return redirect("home")
    return leave_for_provider(request, oidc.Errand(next_url, invitation))


@needs_provider
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    identity, errand = oidc.complete(request)
    if errand.connecting:
        if request.user.is_authenticated and request.user.pk == errand.connecting:
            try:
                connections.connect(request.user, identity)
            except InputError as error:
                messages.error(request, str(error))
        return redirect("oidc_connection")
    if member := connections.member_with(identity):
        response: HttpResponse = perform_login(request, member, "none", redirect_url=errand.next_url)
        return response
    request.session[NEWCOMER] = [identity, time.time() + SECONDS_TO_CHOOSE]
    query = {INVITATION_PARAMETER: errand.invitation} if errand.invitation else None
    return redirect(reverse("oidc_sign_up", query=query))


@needs_provider
@read_or_post
@rate_limit(action="signup")  # type: ignore[untyped-decorator]
def sign_up(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect(settings.ACCOUNT_SIGNUP_REDIRECT_URL)
    parts, until = request.session.get(NEWCOMER, [None, 0])
    if time.time() > until:
        raise oidc.SignInError(_("This sign-in took too long, or began in another browser. Start again."), 400)
    identity = connections.Identity(*parts)
    suggested = usernames.username_for(identity.name.partition("@")[0])[: usernames.MAX_LENGTH]
    form = UsernameForm(request.POST if request.method == "POST" else None, initial={"username": suggested})
    if form.is_valid():
        try:
            member = connections.join(request, identity, form.cleaned_data["username"])
        except InputError as error:
            form.add_error("username", str(error))
        else:
            if member:
                del request.session[NEWCOMER]
                response: HttpResponse = complete_signup(request, member, "none", None)
                return response
    if not may_sign_up(request):
        return render(request, "account/signup_closed.html", {"is_unknown_account": True})
    return render(request, "account/oidc_signup.html", {"form": form})


@sensitive_post_parameters()
@needs_provider
@read_or_post
@login_required
def connection(request: MemberRequest) -> HttpResponse:
    """Connecting adds a way in, so it takes the password."""
    member, action = request.user, request.POST.get("action")
    form = ReauthenticateForm(request.POST if action == "connect" else None, user=member)
    if form.is_valid():
        return leave_for_provider(request, oidc.Errand(connecting=member.pk))
    if action == "disconnect":
        try:
            connections.disconnect(member)
        except InputError as error:
            messages.error(request, str(error))
        return redirect("oidc_connection")
    account = connections.accounts().filter(user=member).first()
    return render(request, "pages/settings_connection.html", {"form": form, "account": account})
