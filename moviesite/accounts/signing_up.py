"""A double click on Sign up sends the form twice, and the browser shows only the second reply."""

import datetime
from http import HTTPStatus

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from moviesite.accounts.middleware import Handler
from moviesite.accounts.models import Member

REPEAT_WINDOW = datetime.timedelta(minutes=1)


def sign_up_once(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        view_name = getattr(request.resolver_match, "view_name", "")
        if request.method != "POST" or view_name not in ("account_signup", "oidc_sign_up"):
            return response
        # The first reply's cookies arrived, so the form's CSRF token is out of date.
        if response.status_code == HTTPStatus.FORBIDDEN and request.user.is_authenticated:
            return redirect(settings.ACCOUNT_SIGNUP_REDIRECT_URL)
        # The cookies did not arrive, and the form is refused because its name or its invitation is now used.
        if (
            view_name == "account_signup"
            and response.status_code == HTTPStatus.OK
            and (member := member_just_made(request))
        ):
            get_adapter().login(request, member)
            return redirect(settings.ACCOUNT_SIGNUP_REDIRECT_URL)
        return response

    return middleware


def member_just_made(request: HttpRequest) -> Member | None:
    """The password is checked as at sign-in, under the same limits."""
    username, password = request.POST.get("username", "").strip(), request.POST.get("password1", "")
    newcomers = Member.objects.filter(origin=Member.Origin.JOINED, date_joined__gt=timezone.now() - REPEAT_WINDOW)
    if not newcomers.filter(username=username).exists():
        return None
    try:
        member: Member | None = get_adapter().authenticate(request, username=username, password=password)
    except ValidationError:
        return None
    return member
