import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from moviesite.accounts.access import may_sign_up, take_a_place
from moviesite.accounts.models import Member
from moviesite.accounts.requests import is_production

logger = logging.getLogger(__name__)

# The top bar already shows who is signed in.
UNSAID = {"account/messages/logged_in.txt", "account/messages/logged_out.txt"}
MAIL_SENT = "account/messages/email_confirmation_sent.txt"


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return may_sign_up(request)

    @transaction.atomic
    def save_user(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Member:
        if not take_a_place(request):
            raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
        member: Member = super().save_user(request, *args, **kwargs)
        return member

    def send_mail(self, *args: Any, **kwargs: Any) -> None:
        try:
            super().send_mail(*args, **kwargs)
        except OSError:
            logger.exception("Could not send an e-mail")
            messages.error(self.request, _("The e-mail could not be sent. Try again later, or tell the site's admin."))
            self.request.mail_failed = True

    def pre_login(self, request: HttpRequest, user: Member, **details: Any) -> HttpResponse | None:
        if user.is_simulated and is_production(request):
            messages.error(request, _("Demo accounts can sign in only while the demo is running."))
            return redirect("account_login")
        refusal: HttpResponse | None = super().pre_login(request, user, **details)
        return refusal

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        is_untrue = message_template == MAIL_SENT and (not settings.SENDS_EMAIL or hasattr(request, "mail_failed"))
        if message_template not in UNSAID and not is_untrue:
            super().add_message(request, level, message_template, *args, **kwargs)
