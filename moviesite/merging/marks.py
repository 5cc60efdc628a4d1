"""The marks of two films that are being merged."""

from collections.abc import Iterable
from operator import attrgetter

from django.db.models import OuterRef, Subquery

from moviesite.catalog.models import Film
from moviesite.merging.records import follow_marks
from moviesite.ratings import bulk
from moviesite.ratings.changes import Entry, marks_changed, record
from moviesite.ratings.incoming import WATCHED, IncomingMark, oldest_first, unite
from moviesite.ratings.models import Mark, Review, Undo


def merge_marks(kept: Film, gone: Film) -> None:
    """Call it in a transaction, and recount the film's score afterwards."""
    combine_repeats(kept, gone)
    moved = gone.marks.exclude(member__in=kept.marks.values("member"))
    record({pk: Entry(public_changes=int(not private)) for pk, private in moved.values_list("member", "private")})
    moved.update_unrecorded(film=kept)
    bulk.delete_marks(gone.marks.all())
    marks_changed.send(Mark, film_ids=[kept.pk])


def combine_repeats(kept: Film, gone: Film) -> None:
    """Whoever marked both films has all of it in the mark that stays."""
    staying = kept.marks.filter(member__in=gone.marks.values("member"))
    leaving = gone.marks.filter(member__in=kept.marks.values("member"))
    pairs = {mark.member_id: {kept.pk: mark} for mark in bulk.read_marks(staying)}
    if not pairs:
        return
    for mark in bulk.read_marks(leaving):
        pairs[mark.member_id][gone.pk] = mark
    heir = Subquery(kept.marks.filter(member=OuterRef("member")).values("pk"))
    Review.objects.filter(mark__in=leaving).update(mark=heir, film=kept)
    updates, withdrawn = [], []
    for member_id, pair in pairs.items():
        old = pair[kept.pk]._replace(reviews=oldest_first([*pair[kept.pk].reviews, *pair[gone.pk].reviews]))
        if (new := combined(pair.values())._replace(film_id=kept.pk)) != old:
            updates.append((old, new))
        if old.private and not pair[gone.pk].private:
            withdrawn.append(member_id)
    bulk.write_marks([], updates)
    record(dict.fromkeys(withdrawn, Entry(changes=0, withdrawals=1)))
    follow_marks(pairs, [kept.pk, gone.pk], combined)


def combined(marks: Iterable[IncomingMark]) -> IncomingMark:
    """The same whichever film stays. Seeing one copy has not fulfilled a wish for the other."""
    ordered = sorted(marks, key=attrgetter("film_id"))
    mark = unite(ordered)
    return mark._replace(wish_again=mark.status == WATCHED and any(one.is_wished for one in ordered))


def merge_undos(kept: Film, gone: Film) -> None:
    """Where the member has marked the other film too, a step can still put things back, but takes nothing away."""
    for film, other in ((kept, gone), (gone, kept)):
        for step in film.undos.filter(member__in=other.marks.values("member")):
            step.change["after"] = []  # Matches no mark, so the undo treats the mark as changed since.
            step.save(update_fields=["change"])
    Undo.objects.filter(film=gone).update(film=kept)
