from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.accounts.requests import is_production

# The top bar already shows who is signed in.
UNSAID = {"account/messages/logged_in.txt", "account/messages/logged_out.txt"}


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def pre_login(self, request: HttpRequest, user: Member, **details: Any) -> HttpResponse | None:
        if user.is_simulated and is_production(request):
            messages.error(request, _("Demo accounts can sign in only while the demo is running."))
            return redirect("account_login")
        refusal: HttpResponse | None = super().pre_login(request, user, **details)
        return refusal

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if message_template not in UNSAID:
            super().add_message(request, level, message_template, *args, **kwargs)
