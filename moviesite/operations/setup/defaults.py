"""What a new site starts with."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from moviesite.accounts.models import AccessPolicy, Invitation
from moviesite.operations.models import CatalogueLoad
from moviesite.operations.setup import tasks

CLUB_SIZE = 200
INVITATION_LASTS = timedelta(days=30)


def set_up_new_site() -> None:
    AccessPolicy.objects.create(pk=AccessPolicy.ONLY_ROW, sign_up=AccessPolicy.SignUp.INVITED)
    renew_club_invitation()
    tasks.start(CatalogueLoad)


def club_invitation() -> Invitation | None:
    return Invitation.objects.usable().filter(is_for_club=True).first()


@transaction.atomic
def renew_club_invitation() -> None:
    """The link that it replaces stops working."""
    now = timezone.now()
    Invitation.objects.filter(is_for_club=True).update(is_for_club=False, expires=now)
    Invitation.objects.create(is_for_club=True, max_uses=CLUB_SIZE, expires=now + INVITATION_LASTS)
