"""Invitation links that members make, where the admin allows it. Each is for one person and a week."""

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.access import INVITATION_PARAMETER
from moviesite.accounts.models import AccessPolicy, Invitation, Member
from moviesite.accounts.requests import link_to
from moviesite.core.errors import InputError

LINKS_A_WEEK = 5


def members_may_invite(policy: AccessPolicy) -> bool:
    return policy.members_may_invite and policy.sign_up == AccessPolicy.SignUp.INVITED


def recent_links(member: Member) -> QuerySet[Invitation]:
    """A used link counts until it would have expired, or there would be no limit."""
    return member.invitations.filter(expires__gt=timezone.now()).order_by("pk")


@transaction.atomic
def make_link(member: Member, *, latest_seen: int) -> None:
    """A form that arrives twice finds a link later than the one that its page showed, and makes no other."""
    if not members_may_invite(AccessPolicy.current()):
        raise InputError(_("Members cannot make invitation links on this site just now."))
    if recent_links(member).filter(pk__gt=latest_seen).exists():
        return
    if recent_links(member).count() >= LINKS_A_WEEK:
        message = _("You can make %(most)s links a week. Revoke one that is unused, or wait.")
        raise InputError(message % {"most": LINKS_A_WEEK})
    member.invitations.create()


def revoke_link(member: Member, invitation_id: int) -> None:
    member.invitations.filter(pk=invitation_id, uses=0).delete()


def guests_of(member: Member) -> QuerySet[Member]:
    """Those who joined by the member's links, as far as the member may see them."""
    return Member.objects.visible_to(member).filter(pk__in=member.invitations.values("guest"))


def link_of(request: HttpRequest, invitation: Invitation) -> str:
    return link_to(request, reverse("account_signup", query={INVITATION_PARAMETER: invitation.code}))
