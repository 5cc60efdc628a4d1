"""Telling members what concerns them. What they may see is checked as a notification is made, and as it is read."""

import datetime
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Case, Func, IntegerField, Q, QuerySet, When
from django.utils import timezone

from moviesite.accounts.models import Block, Member
from moviesite.conversation.models import Notification, NotificationKind, NotificationQuerySet, Preferences, Reply
from moviesite.db.bulk import batches
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import FilmList
from moviesite.screenings.models import Screening

KEPT_FOR = datetime.timedelta(days=90)
LONGEST_NOTES = 10_000  # characters of a member's notes in a deleted list


def blocked_ids(member_id: Any) -> QuerySet[Block, Any]:
    """`blocked_either_way` as a subquery."""
    blocks = Block.objects.filter(Q(member=member_id) | Q(other=member_id))
    return blocks.values(hidden=Case(When(member=member_id, then="other"), default="member"))


@Prepared
def count_unread(member_id: Any) -> QuerySet[Notification, Any]:
    # With `is_read=False`, SQLite is asked for `NOT is_read`, and reads all the member's rows.
    unread = Notification.objects.filter(is_read__in=[False]).open_to(member_id, blocked_ids(member_id))
    return unread.values_list(Func(template="COUNT(*)", output_field=IntegerField()))


def unread_count(member: Member) -> int:
    return int(count_unread.rows(member.pk)[0][0])


@Prepared
def newest_first(member_id: Any) -> QuerySet[Notification, Any]:
    return Notification.objects.open_to(member_id, blocked_ids(member_id)).order_by("-pk").values_list("pk")


def notification_ids(member: Member) -> list[int]:
    return [pk for (pk,) in newest_first.rows(member.pk)]


def with_details(ids: Collection[int]) -> NotificationQuerySet:
    """For ids from `notification_ids`."""
    found = Notification.objects.filter(pk__in=ids).order_by("-pk").select_related("actor", "member")
    subjects = ["reply__review__member", "reply__review__film", "reply__film_list", "reply__screening__film"]
    return found.prefetch_related(*subjects, "review__film", "screening__film", "screening__host")


def mark_read(member: Member, ids: Collection[int] | None = None) -> None:
    """These, or else all."""
    unread = member.notifications.filter(is_read=False)
    (unread if ids is None else unread.filter(pk__in=ids)).update(is_read=True)


def who_wants(kind: NotificationKind, member_ids: Collection[int]) -> set[int]:
    return set(member_ids).difference(Preferences.objects.filter(**{kind.value: False}).values_list("pk", flat=True))


@Prepared
def reply_if_open(reply_id: Any, member_id: Any) -> QuerySet[Reply, Any]:
    return Reply.objects.open_to(member_id, blocked_ids(member_id)).filter(pk=reply_id).values_list("pk")


def tell_of_reply(reply: Reply, kind: NotificationKind, member_ids: Collection[int]) -> None:
    """Nobody hears of one reply twice."""
    told = {reply.member_id, *reply.notifications.values_list("member", flat=True)}
    Notification.objects.bulk_create(
        Notification(member_id=member_id, kind=kind, actor_id=reply.member_id, reply=reply)
        for member_id in who_wants(kind, member_ids) - told
        if reply_if_open.rows(reply.pk, member_id)
    )


def tell_once(member_id: int, kind: NotificationKind, actor_id: int, **about: Any) -> None:
    """The row outlasts the follow or vote, out of sight, so that switching it off and on tells nobody again."""
    if who_wants(kind, [member_id]):
        Notification.objects.get_or_create(member_id=member_id, kind=kind, actor_id=actor_id, **about)


@transaction.atomic
def tell_of_screening(screening: Screening, news: str, member_ids: Collection[int]) -> None:
    """It takes the place of earlier news of the same kind, so three changes of plan make one notification."""
    for batch in batches(who_wants(NotificationKind.SCREENING, member_ids)):
        screening.notifications.filter(news=news, member__in=batch).delete()
        Notification.objects.bulk_create(
            Notification(member_id=pk, kind=NotificationKind.SCREENING, screening=screening, news=news) for pk in batch
        )


def tell_of_deletion(film_list: FilmList) -> None:
    """Those who added films to it get their notes back."""
    notes: dict[int, list[str]] = defaultdict(list)
    for entry in film_list.entries.contributed().select_related("film"):
        notes[entry.author_id] += [f"{entry.film}: {entry.note}"] if entry.note else []
    Notification.objects.filter(member__in=notes, deleted_list_id=film_list.pk).delete()
    Notification.objects.bulk_create(
        Notification(
            member_id=member_id,
            kind=NotificationKind.SHARED,
            actor_id=film_list.member_id,
            deleted_list_id=film_list.pk,
            deleted_list_name=film_list.name,
            deleted_notes="\n".join(notes[member_id])[:LONGEST_NOTES],
        )
        for member_id in who_wants(NotificationKind.SHARED, notes)
    )


def forget_old_notifications() -> None:
    Notification.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()
