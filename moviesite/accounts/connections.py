"""Members' accounts at the site's OpenID Connect provider. Only the issuer and the subject identify one."""

from typing import NamedTuple, Self

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from moviesite.accounts.access import claim_sign_up, record_guest
from moviesite.accounts.models import Member
from moviesite.accounts.usernames import TAKEN
from moviesite.core.errors import InputError

LONGEST_NAME = 200


class Identity(NamedTuple):
    subject: str
    name: str  # as the provider calls them, for showing and for suggesting a username

    @classmethod
    def of(cls, subject: object, name: object) -> Self:
        if not (isinstance(subject, str) and subject.isprintable()):
            raise ValueError("The subject is not text")
        return cls(subject, name[:LONGEST_NAME] if isinstance(name, str) and name.isprintable() else "")


def accounts() -> QuerySet[SocialAccount]:
    """Two providers may give one subject to different people, so an earlier provider's accounts do not count."""
    found: QuerySet[SocialAccount] = SocialAccount.objects.filter(provider=settings.OIDC and settings.OIDC.issuer)
    return found


def member_with(identity: Identity) -> Member | None:
    return Member.objects.filter(pk__in=accounts().filter(uid=identity.subject).values("user")).first()


@transaction.atomic
def connect(member: Member, identity: Identity) -> None:
    if (holder := member_with(identity)) == member:
        return
    if holder:
        raise InputError(_("That account is connected to another member here."))
    if accounts().filter(user=member).exists():
        raise InputError(_("You have connected another account. Disconnect it first."))
    issuer = settings.OIDC and settings.OIDC.issuer
    SocialAccount.objects.create(user=member, provider=issuer, uid=identity.subject, extra_data={"name": identity.name})


def disconnect(member: Member) -> None:
    if not member.has_usable_password():
        raise InputError(_("Set a password first, or you could not sign in again."))
    SocialAccount.objects.filter(user=member).delete()


@transaction.atomic
def join(request: HttpRequest, identity: Identity, username: str) -> Member | None:
    """None if the request may not sign up. Sent twice, it makes one member."""
    if member := member_with(identity):
        return member
    if Member.objects.named_like(username).exists():
        raise InputError(str(TAKEN))
    if not claim_sign_up(request):
        return None
    member = Member.objects.create_user(username)  # with no usable password
    record_guest(request, member)
    connect(member, identity)
    return member
