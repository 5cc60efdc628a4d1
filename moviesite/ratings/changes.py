"""Keeps ledgers and site scores in step with marks, whichever way a mark is saved or deleted."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db.models import F, Value
from django.db.models.functions import Greatest
from django.db.models.signals import post_delete, post_save, pre_delete, pre_save
from django.dispatch import receiver

from moviesite.accounts.models import Member
from moviesite.bulk import batches
from moviesite.catalog.models import Film
from moviesite.ratings.models import Ledger, Mark
from moviesite.ratings.scores import recount_scores


class Entry(NamedTuple):
    changes: int = 1
    public_changes: int = 0
    withdrawals: int = 0
    last_marked: int = 0


def record(entries: Mapping[int, Entry]) -> None:
    """Add to the ledgers of these members. Call it in the transaction that changes their marks."""
    Ledger.objects.bulk_create([Ledger(member_id=member_id) for member_id in entries], ignore_conflicts=True)
    alike = defaultdict(list)
    for member_id, entry in entries.items():
        alike[entry].append(member_id)
    for entry, member_ids in alike.items():
        for batch in batches(member_ids):
            Ledger.objects.filter(member__in=batch).update(
                changes=F("changes") + entry.changes,
                public_changes=F("public_changes") + entry.public_changes,
                withdrawals=F("withdrawals") + entry.withdrawals,
                last_marked=Greatest("last_marked", Value(entry.last_marked)),
            )


@receiver(pre_save, sender=Mark)
def remember_privacy(instance: Mark, **kwargs: Any) -> None:
    vars(instance)["was_public"] = instance.pk is not None and Mark.objects.public().filter(pk=instance.pk).exists()


@receiver(post_save, sender=Mark)
def record_saved_mark(instance: Mark, **kwargs: Any) -> None:
    was_public = vars(instance).pop("was_public")
    seen_by_others = was_public or not instance.private
    record(
        {instance.member_id: Entry(1, int(seen_by_others), int(was_public and instance.private), instance.edited or 0)}
    )
    if seen_by_others:
        recount_scores([instance.film_id])


@receiver(post_delete, sender=Mark)
def record_deleted_mark(instance: Mark, origin: Any, **kwargs: Any) -> None:
    # Marks that go with their member or their film are recorded together, below.
    if getattr(origin, "model", type(origin)) is Mark:
        record({instance.member_id: Entry(public_changes=int(not instance.private))})
        recount_scores([instance.film_id])


@receiver(pre_delete, sender=Film)
def record_deleted_film(instance: Film, **kwargs: Any) -> None:
    marks = instance.marks.values_list("member", "private")
    record({member_id: Entry(public_changes=int(not private)) for member_id, private in marks})


@receiver(pre_delete, sender=Member)
def remember_rated_films(instance: Member, origin: Any, **kwargs: Any) -> None:
    # Kept on what is being deleted, so that removing many members recounts each film once.
    rated = instance.marks.public().rated().values_list("film", flat=True)
    vars(origin).setdefault("rated_films", set()).update(rated)


@receiver(post_delete, sender=Member)
def recount_rated_films(origin: Any, **kwargs: Any) -> None:
    recount_scores(vars(origin).pop("rated_films", ()))
