import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from moviesite.accounts import sign_in_lock, usernames
from moviesite.accounts.access import claim_sign_up, may_sign_up, record_guest
from moviesite.accounts.models import Member
from moviesite.accounts.requests import is_production
from moviesite.accounts.site_name import site_name

logger = logging.getLogger(__name__)

# The top bar already shows who is signed in.
SUPPRESSED_MESSAGES = {"account/messages/logged_in.txt", "account/messages/logged_out.txt"}
MAIL_SENT = "account/messages/email_confirmation_sent.txt"


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": gettext_lazy("Too many wrong passwords from your network. Try again in a minute.")
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return may_sign_up(request)

    def clean_username(self, username: str, shallow: bool = False) -> str:
        super().clean_username(username, shallow=True)
        if not shallow and Member.objects.named_like(username).exists():
            raise ValidationError(usernames.TAKEN)
        return username

    @transaction.atomic
    def save_user(self, request: HttpRequest, user: Member, form: Any, commit: bool = True) -> Member:
        if Member.objects.named_like(form.cleaned_data["username"]).exists():
            # The name was taken after the form was checked, so the browser is told to send it again.
            raise ImmediateHttpResponse(redirect(request.get_full_path(), preserve_request=True))
        if not claim_sign_up(request):
            raise ImmediateHttpResponse(render(request, "account/signup_closed.html"))
        member: Member = super().save_user(request, user, form, commit)
        record_guest(request, member)
        return member

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        super().pre_authenticate(request, **credentials)
        sign_in_lock.count_attempt(credentials["username"])

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Member | None:
        member: Member | None = super().authenticate(request, **credentials)
        if member:
            sign_in_lock.refund_attempt(credentials["username"])
        return member

    def confirm_email(self, request: HttpRequest, email_address: EmailAddress) -> bool:
        """A mistyped address sends the link to a stranger, who must not be able to confirm it."""
        if request.user != email_address.user:
            messages.info(request, _("Sign in to confirm your address."))
            raise ImmediateHttpResponse(redirect_to_login(request.path))
        return bool(super().confirm_email(request, email_address))

    def format_email_subject(self, subject: str) -> str:
        return f"[{site_name()}] {subject}"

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

    def post_login(self, request: HttpRequest, user: Member, **details: Any) -> HttpResponse:
        if details["signup"]:  # Even from a film's page, a new member goes on to the first visit.
            details["redirect_url"] = self.get_signup_redirect_url(request)
        response: HttpResponse = super().post_login(request, user, **details)
        return response

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        is_untrue = message_template == MAIL_SENT and (not settings.SENDS_EMAIL or hasattr(request, "mail_failed"))
        if message_template not in SUPPRESSED_MESSAGES and not is_untrue:
            super().add_message(request, level, message_template, *args, **kwargs)
