"""Members' pictures. The member's row holds the files' name, so showing one takes no query."""

import secrets
from typing import IO, Any

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from moviesite.accounts.models import Member
from moviesite.files.picture_folder import PictureFolder
from moviesite.files.pictures import cut_to_sizes

# For rows of members and for a profile's head, on screens of up to three times the density.
SMALL, LARGE = 128, 256
AVATARS = PictureFolder("avatars", (SMALL, LARGE))
NAME_PATTERN = "[0-9a-f]{24}"


def set_avatar(member: Member, file: IO[bytes]) -> None:
    """Raises `InputError` for a file that is not a usable image, and then keeps the old picture."""
    picture, name = cut_to_sizes(file, [(width, width) for width in AVATARS.widths]), secrets.token_hex(12)
    AVATARS.write(name, picture)
    point(member, name)


def remove_avatar(member: Member) -> None:
    point(member, "")


@transaction.atomic
def point(member: Member, name: str) -> None:
    # The instance may be older than another upload, or than the account's deletion.
    row = Member.objects.filter(pk=member.pk)
    AVATARS.discard(row.values_list("avatar", flat=True).first() or "")
    if not row.update(avatar=name):
        AVATARS.discard(name)
    member.avatar = name


def avatar_url(member: Member, width: int) -> str:
    return reverse("avatar", args=[member.avatar, width])


def sweep() -> None:
    AVATARS.sweep(set(Member.objects.exclude(avatar="").values_list("avatar", flat=True)))


@receiver(post_delete, sender=Member)
def discard_with_member(instance: Member, **kwargs: Any) -> None:
    AVATARS.discard(instance.avatar)
