"""Deleting an account. A large one goes in batches, so that other members can rate in between."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver

from moviesite.accounts.deletion import delete_own_account, is_last_admin, members_to_lighten
from moviesite.accounts.models import Member
from moviesite.conversation.models import Reply
from moviesite.db.pacing import with_pauses
from moviesite.imports.models import ImportedRow
from moviesite.ratings.bulk import delete_marks
from moviesite.ratings.models import FilmList, ListEntry, Mark
from moviesite.ratings.scores import recount_scores

# The last this many of each kind go with the account itself. So an ordinary account goes whole, or not at all.
ROWS_LEFT = 3000
ROWS_PER_BATCH = 1000


def leave(member: Member) -> None:
    if not is_last_admin(member):
        delete_surplus([member])
    delete_own_account(member)


@receiver(members_to_lighten)
def delete_surplus(members: Iterable[Member], **kwargs: Any) -> None:
    for delete_batch in with_pauses(batch for member in members for batch in deletions(member)):
        with transaction.atomic():
            delete_batch()


def deletions(member: Member) -> Iterator[Callable[[], object]]:
    for rows in (ImportedRow.objects.filter(job__member=member), member.replies.all()):
        yield from (batch.delete for batch in surplus(rows))
    if ListEntry.objects.filter(film_list__member=member).count() > ROWS_LEFT:
        yield from (partial(delete_unshared_list, pk) for pk in list(member.lists.values_list("pk", flat=True)))
    yield from (partial(delete_with_replies, marks) for marks in surplus(member.marks.all()))


def surplus(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    ids = list(rows.values_list("pk", flat=True))[ROWS_LEFT:]
    for start in range(0, len(ids), ROWS_PER_BATCH):
        yield rows.model.objects.filter(pk__in=ids[start : start + ROWS_PER_BATCH])


def delete_unshared_list(list_id: int) -> None:
    """One that holds films from others passes to one of them."""
    if not ListEntry.objects.filter(film_list=list_id).contributed().exists():
        Reply.objects.filter(film_list=list_id).delete()
        FilmList.objects.filter(pk=list_id).delete()


def delete_with_replies(marks: QuerySet[Mark]) -> None:
    """Replies would otherwise stay, and wait for an Undo."""
    film_ids = sorted(marks.values_list("film", flat=True))
    Reply.objects.filter(review__mark__in=marks).delete()
    delete_marks(marks)
    recount_scores(film_ids)
