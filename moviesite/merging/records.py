"""Members' imports are rewritten as if the two films had always been one, so that they can still be undone."""

from collections.abc import Callable, Iterable

from django.db.models import F

from moviesite.imports.members.records import mark_before, mark_digest
from moviesite.imports.models import ImportedRow, Outcome
from moviesite.ratings.incoming import IncomingMark

CHANGED_SINCE = "changed"  # matches no mark's digest, so undoing leaves the mark alone


def follow_marks(
    pairs: dict[int, dict[int, IncomingMark]],
    film_ids: list[int],
    combined: Callable[[Iterable[IncomingMark]], IncomingMark],
) -> None:
    """`pairs` has each member's two marks by film. Each record, newest first, takes them one import back."""
    changes = ImportedRow.objects.filter(film__in=film_ids).exclude(after="").annotate(member=F("job__member"))
    rewritten = []
    for record in changes.order_by("-pk"):
        if record.member not in pairs or record.film_id is None:
            continue
        states = pairs[record.member]
        rewritten.append(record)
        if record.film_id not in states or mark_digest(states[record.film_id]) != record.after:
            record.after = CHANGED_SINCE
            continue
        record.after = mark_digest(combined(states.values()))
        if (before := mark_before(record)) is None:
            del states[record.film_id]
        else:
            states[record.film_id] = before
        if states:
            record.before = list(combined(states.values()))
            record.outcome = Outcome.UPDATED
    ImportedRow.objects.bulk_update(rewritten, ["before", "after", "outcome"], batch_size=100)


def follow_list(list_id: int, film_ids: list[int]) -> None:
    """Of a list that holds both films. An import added the one entry that is left only if it added the first."""
    added = ImportedRow.objects.filter(imported_list__film_list=list_id, film__in=film_ids, outcome=Outcome.ADDED)
    records = list(added.order_by("pk").values_list("pk", "film"))
    both_imported = len({film_id for _pk, film_id in records}) == len(film_ids)
    (added.exclude(pk=records[0][0]) if both_imported else added).update(outcome=Outcome.UNCHANGED)
