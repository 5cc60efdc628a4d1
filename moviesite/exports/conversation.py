"""A member's own replies and notification settings, for their export."""

from collections.abc import Iterator

from moviesite.accounts.models import Member
from moviesite.conversation.models import Preferences, Reply
from moviesite.conversation.preferences import switches_of
from moviesite.conversation.wording import name_of


def own_replies(member: Member) -> Iterator[tuple[Reply, str | None]]:
    """All of them, each with its subject in words, unless the member may no longer see that."""
    in_sight = set(member.replies.visible_to(member).values_list("pk", flat=True))
    for reply in member.replies.with_subjects().order_by("pk").iterator(chunk_size=500):
        yield reply, name_of(reply.subject, member.pk) if reply.pk in in_sight else None


def notification_settings(member: Member) -> dict[str, bool]:
    return switches_of(Preferences.of(member))
