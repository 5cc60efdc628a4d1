"""A member's switches, and whether they can have the digest."""

import datetime

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.conversation.models import NotificationKind, Preferences
from moviesite.core.errors import InputError
from moviesite.ratings.services import current_member

SWITCHES = [*NotificationKind.values, "digest"]
DIGEST_WEEKDAY, DIGEST_TIME = 4, datetime.time(9)  # Friday morning, in the site's time zone


def site_sends_digests() -> bool:
    """The links in an e-mail need the site's URL."""
    return bool(settings.SENDS_EMAIL and settings.PUBLIC_URL)


def confirmed_address(member: Member) -> str:
    is_confirmed = EmailAddress.objects.filter(user=member, email__iexact=member.email, verified=True).exists()
    return member.email if is_confirmed else ""


def next_digest_time() -> datetime.datetime:
    now = timezone.localtime(timezone=timezone.get_default_timezone())
    day = now.date() + datetime.timedelta((DIGEST_WEEKDAY - now.weekday()) % 7)
    due = datetime.datetime.combine(day, DIGEST_TIME, now.tzinfo)
    return due if due > now else due + datetime.timedelta(weeks=1)


def switches_of(preferences: Preferences) -> dict[str, bool]:
    return {name: getattr(preferences, name) for name in SWITCHES}


@transaction.atomic
def change_preferences(member: Member, **switches: bool) -> Preferences:
    preferences = Preferences.of(current_member(member))
    if switches.get("digest") and not preferences.digest:
        if not site_sends_digests():
            raise InputError(_("This site is not set up to send the digest."))
        if not confirmed_address(member):
            raise InputError(_("Confirm your e-mail address first."))
        preferences.digest_due, preferences.digest_language = next_digest_time(), translation.get_language() or ""
    for name, is_on in switches.items():
        setattr(preferences, name, is_on)
    preferences.save()
    return preferences
