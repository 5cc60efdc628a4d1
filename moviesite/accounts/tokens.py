"""Personal tokens for the API."""

import datetime
import hashlib
import secrets
from contextlib import suppress

from django.db import OperationalError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member, Token
from moviesite.core.errors import InputError
from moviesite.db.locking import with_locks

# Lets a person or a scanner tell what a leaked string is.
PREFIX = "mvs_"
MAX_TOKENS = 20
LAST_USE_PRECISION = datetime.timedelta(minutes=1)
REPEAT_WINDOW = datetime.timedelta(minutes=1)


def digest_of(secret: str) -> str:
    """A secret is 256 random bits, so a slow, salted hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def secret_of(token: Token, seed: str) -> str:
    """The id is part of it, so that sending a form again never brings back a revoked secret."""
    return PREFIX + salted_hmac(__name__, f"{token.pk}:{seed}", algorithm="sha256").hexdigest()


@transaction.atomic
def make_token(member: Member, name: str, *, read_only: bool = False, seed: str = "") -> str:
    """Return the secret, which is not stored. Asked again at once with the same seed, return the same one."""
    seed = seed or secrets.token_hex(32)
    if token := member.tokens.filter(name=name).first():
        is_repeat = token.read_only == read_only and timezone.now() - token.created < REPEAT_WINDOW
        if is_repeat and token.digest == digest_of(secret := secret_of(token, seed)):
            return secret
        raise InputError(_("You already have a token with this name."))
    if member.tokens.count() >= MAX_TOKENS:
        raise InputError(_("You can have up to %(limit)d tokens. Revoke one first.") % {"limit": MAX_TOKENS})
    token = member.tokens.create(name=name, read_only=read_only)
    secret = secret_of(token, seed)
    token.digest = digest_of(secret)
    token.save(update_fields=["digest"])
    return secret


def use_token(secret: str, *, in_production: bool) -> Token | None:
    """None unless its member could sign in."""
    tokens = Token.objects.filter(digest=digest_of(secret), member__is_active=True)
    token = tokens.select_related("member").first()
    if token is None or (in_production and token.member.is_simulated):
        return None
    now = timezone.now()
    if token.last_used is None or now - token.last_used >= LAST_USE_PRECISION:
        with suppress(OperationalError):  # A full disk is no reason to refuse a read.
            with_locks([], lambda: Token.objects.filter(pk=token.pk).update(last_used=now))
    return token
