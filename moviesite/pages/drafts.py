"""A review form that is sent after its member was signed out waits on the server until they sign in again.

The form carries its author's signed id. So a visitor can store nothing, and the browser's next user reads nothing.
"""

from typing import Any

from django.core import signing
from django.core.cache import cache
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.http import QueryDict

from moviesite.accounts.models import Member

DRAFT_SECONDS = 30 * 86_400
MAX_DRAFTS = 10  # for each member
MAX_DRAFT_LENGTH = 200_000  # URL-encoded, which takes up to 12 bytes for a character
SALT = "review form"


def author_token(member: Member) -> str:
    return signing.dumps(member.pk, salt=SALT)


def author_of(fields: QueryDict) -> Member | None:
    try:
        member_id = signing.loads(fields.get("author", ""), salt=SALT, max_age=DRAFT_SECONDS)
    except signing.BadSignature:
        return None
    return Member.objects.filter(pk=member_id, is_active=True).first()


def cache_key(member: Member) -> str:
    return f"drafts:{member.pk}"


def find_draft(member: Member, name: str) -> QueryDict | None:
    draft = cache.get(cache_key(member), {}).get(name)
    return QueryDict(draft) if draft else None


@transaction.atomic
def save_draft(member: Member, name: str, fields: QueryDict) -> bool:
    if len(draft := fields.urlencode()) > MAX_DRAFT_LENGTH:
        return False
    drafts = cache.get(cache_key(member), {}) | {name: draft}
    cache.set(cache_key(member), dict(list(drafts.items())[-MAX_DRAFTS:]), DRAFT_SECONDS)
    return True


@transaction.atomic
def drop_draft(member: Member, name: str) -> None:
    drafts = cache.get(cache_key(member), {})
    if drafts.pop(name, None):
        cache.set(cache_key(member), drafts, DRAFT_SECONDS)


@receiver(post_delete, sender=Member)
def drop_all_drafts(instance: Member, **kwargs: Any) -> None:
    cache.delete(cache_key(instance))
