"""Too many wrong passwords lock a username for a few minutes, whether or not it is a member's."""

import math

from django.core.exceptions import ValidationError
from django.utils.crypto import salted_hmac
from django.utils.translation import ngettext

from moviesite.web import limits

MAX_FAILURES = 5
WINDOW_SECONDS = 300


def limit_key(username: str) -> str:
    """A digest, so that the counts hold neither names nor text of a visitor's choosing."""
    return "sign-in " + salted_hmac(__name__, username.lower(), algorithm="sha256").hexdigest()


def count_attempt(username: str) -> None:
    """Call it before checking the password, so that guesses sent all at once are counted too."""
    try:
        limits.count(limit_key(username), MAX_FAILURES, WINDOW_SECONDS)
    except limits.RateLimitError as error:
        minutes = math.ceil(error.seconds / 60)
        message = ngettext(
            "Too many wrong passwords. Try again in %(minutes)d minute, or reset your password.",
            "Too many wrong passwords. Try again in %(minutes)d minutes, or reset your password.",
            minutes,
        )
        raise ValidationError(message % {"minutes": minutes}, code="too_many_login_attempts") from error


def refund_attempt(username: str) -> None:
    limits.refund(limit_key(username))


def lift(username: str) -> None:
    limits.forget(limit_key(username))
