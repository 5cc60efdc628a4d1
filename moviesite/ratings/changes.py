"""Keeps change counters and site scores in step with marks, whichever way a mark is saved or deleted."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models.signals import post_delete, post_save, pre_delete, pre_save
from django.dispatch import Signal, receiver

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.deletion import model_deleted
from moviesite.db.locking import require_locks, row
from moviesite.ratings.models import Mark
from moviesite.ratings.scores import recount_scores

# Sent in the transaction, with `film_ids`, when marks of those films were added, deleted, hidden or revealed.
marks_changed = Signal()


class Entry(NamedTuple):
    changes: int = 1
    public_changes: int = 0
    withdrawals: int = 0
    last_marked: int = 0


ADD_TO_COUNTER = """
    INSERT INTO ratings_changecounter AS counter
        (member_id, changes, public_changes, withdrawals, last_marked, sequence)
    VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (member_id) DO UPDATE SET
        changes = counter.changes + excluded.changes,
        public_changes = counter.public_changes + excluded.public_changes,
        withdrawals = counter.withdrawals + excluded.withdrawals,
        last_marked = CASE WHEN excluded.last_marked > counter.last_marked
            THEN excluded.last_marked ELSE counter.last_marked END,
        sequence = excluded.sequence
"""


@transaction.atomic(savepoint=False)
def record(entries: Mapping[int, Entry]) -> None:
    """Add to the change counters of these members. Call it in the transaction that changes their marks."""
    require_locks(row(Member, pk) for pk in entries)
    sequence = time.time_ns() // 1000
    with connection.cursor() as cursor:
        cursor.executemany(ADD_TO_COUNTER, [(member_id, *entry, sequence) for member_id, entry in entries.items()])


@receiver([pre_save, pre_delete], sender=Mark)
def require_marks_locks(instance: Mark, **kwargs: Any) -> None:
    """After a merge or in an undo, its film may not be the one that the request named."""
    require_locks([row(Member, instance.member_id), row(Film, instance.film_id)])


@receiver(pre_save, sender=Mark)
def remember_privacy(instance: Mark, **kwargs: Any) -> None:
    vars(instance)["was_public"] = instance.pk is not None and Mark.objects.public().filter(pk=instance.pk).exists()


@receiver(post_save, sender=Mark)
def record_saved_mark(instance: Mark, created: bool, **kwargs: Any) -> None:
    was_public = vars(instance).pop("was_public")
    seen_by_others = was_public or not instance.private
    record(
        {instance.member_id: Entry(1, int(seen_by_others), int(was_public and instance.private), instance.edited or 0)}
    )
    if seen_by_others:
        recount_scores([instance.film_id])
    if created or was_public == instance.private:
        marks_changed.send(Mark, film_ids=[instance.film_id])


@receiver(post_delete, sender=Mark)
def record_deleted_mark(instance: Mark, origin: Any, **kwargs: Any) -> None:
    # Marks that go with their member or their film are recorded together, below.
    if model_deleted(origin) is Mark:
        record({instance.member_id: Entry(public_changes=int(not instance.private))})
        recount_scores([instance.film_id])
        marks_changed.send(Mark, film_ids=[instance.film_id])


@receiver(pre_delete, sender=Film)
def record_deleted_film(instance: Film, **kwargs: Any) -> None:
    marks = instance.marks.values_list("member", "private")
    record({member_id: Entry(public_changes=int(not private)) for member_id, private in marks})


@receiver(pre_delete, sender=Member)
def remember_marked_films(instance: Member, origin: Any, **kwargs: Any) -> None:
    # Kept on what is being deleted, so that removing many members recounts each film once.
    vars(origin).setdefault("rated_films", set()).update(rated_films(instance))
    marked = vars(origin).setdefault("marked_films", set())
    marked.update(instance.marks.values_list("film", flat=True), instance.undos.values_list("film", flat=True))


@receiver(post_delete, sender=Member)
def recount_marked_films(origin: Any, **kwargs: Any) -> None:
    recount_scores(vars(origin).pop("rated_films", ()))
    if film_ids := vars(origin).pop("marked_films", ()):
        marks_changed.send(Mark, film_ids=film_ids)


@receiver(pre_save, sender=Member)
def notice_deactivation(instance: Member, update_fields: frozenset[str] | None, **kwargs: Any) -> None:
    if instance.pk and (update_fields is None or "is_active" in update_fields):
        was_otherwise = Member.objects.filter(pk=instance.pk).exclude(is_active=instance.is_active)
        vars(instance)["activity_changed"] = was_otherwise.exists()


@receiver(post_save, sender=Member)
def recount_after_deactivation(instance: Member, **kwargs: Any) -> None:
    """A deactivated member counts in no score, and counts again when they are back."""
    if vars(instance).pop("activity_changed", False):
        recount_scores(rated_films(instance))


def rated_films(member: Member) -> list[int]:
    return list(member.marks.public().rated().values_list("film", flat=True))
