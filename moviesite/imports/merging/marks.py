"""The marks of two films that are being merged."""

import datetime
from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Subquery
from django.db.models.functions import Coalesce

from moviesite.catalog.models import Film
from moviesite.imports.merging.records import State, follow_marks
from moviesite.ratings import bulk
from moviesite.ratings.changes import Entry, record
from moviesite.ratings.models import Report, Vote


def merge_marks(kept: Film, gone: Film) -> None:
    """Call it in a transaction, and recount the film's score afterwards."""
    combine_repeats(kept, gone)
    moved = gone.marks.values_list("member", "private")
    record({member_id: Entry(public_changes=int(not private)) for member_id, private in moved})
    gone.marks.update(film=kept)


def combine_repeats(kept: Film, gone: Film) -> None:
    """Whoever marked both films keeps one mark."""
    staying = kept.marks.filter(member__in=gone.marks.values("member"))
    leaving = gone.marks.filter(member__in=kept.marks.values("member"))
    pairs = {state[0].member_id: {kept.pk: state} for state in bulk.read_marks(staying)}
    if not pairs:
        return
    for state in bulk.read_marks(leaving):
        pairs[state[0].member_id][gone.pk] = state
    updates, withdrawn = [], []
    for member_id, pair in pairs.items():
        old, new = pair[kept.pk][0], combined(pair.values())[0]._replace(film_id=kept.pk)
        if new != old:
            updates.append((old, new))
        if old.private and not pair[gone.pk][0].private:
            withdrawn.append(member_id)
    bulk.write_marks([], updates)
    record(dict.fromkeys(withdrawn, Entry(changes=0, withdrawals=1)))

    twin = gone.marks.filter(member=OuterRef("member"))
    edited_later = twin.filter(edited__gt=Coalesce(OuterRef("edited"), 0))
    kept.marks.filter(Exists(edited_later)).update(edited=Subquery(twin.values("edited")))

    heir = Subquery(kept.marks.filter(member__marks=OuterRef("mark")).values("pk"))
    repeated = Vote.objects.filter(member=OuterRef("member"), mark__film=kept, mark__member=OuterRef("mark__member"))
    Vote.objects.filter(~Exists(repeated), mark__in=leaving).update(mark=heir)
    Report.objects.filter(mark__in=leaving).update(mark=heir)
    follow_marks(pairs, [kept.pk, gone.pk], combined)
    bulk.delete_marks(leaving)


def combined(states: Iterable[State]) -> State:
    """One or two marks as one, by the rule for a file's repeated rows."""
    ordered = sorted(states, key=strength)
    mark = bulk.overlay(ordered[0][0], ordered[1][0]) if len(ordered) > 1 else ordered[0][0]
    return mark, max((edited for _mark, edited in ordered if edited is not None), default=None)


def strength(state: State) -> tuple[bool, int, datetime.date, int]:
    """An old mark that was rated again yesterday has the latest rating."""
    mark, edited = state
    return mark.status == bulk.WATCHED, max(mark.moment or 0, edited or 0), mark.date or datetime.date.min, mark.film_id
