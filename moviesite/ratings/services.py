"""What a member does to their own marks. Pages and the admin both come through here."""

import datetime
import time
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.forms.models import model_to_dict
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.prepared import Prepared, related
from moviesite.ratings.dates import moment_of
from moviesite.ratings.models import EarlierViewing, Mark, Tag
from moviesite.ratings.records import set_earlier_viewings, set_tags, viewings_of

MarkState = dict[str, Any]


@Prepared
def marks_of_films(member_id: Any, film_ids: Any) -> QuerySet[Mark]:
    return Mark.objects.filter(member=member_id, film__in=film_ids)


def find_mark(member: Member, film: Film) -> Mark | None:
    return marks_of_films.first(member.pk, [film.pk])


@transaction.atomic
def mark_film(
    member: Member, film: Film, status: Mark.Status, *, score: int | None = None, private: bool | None = None
) -> Mark:
    """Mark a film, keeping its review and, unless the status changes, its date.

    `private` settles a new mark, and can hide an old one. Only `set_privacy` reveals a mark, so that a page
    left open since before it was hidden cannot.
    """
    mark = find_mark(member, film)
    if mark is None:
        mark = Mark(member=member, film=film, private=member.private_by_default if private is None else private)
    if mark.pk is None or mark.status != status:
        today = timezone.localdate()
        # Wishing to see a film again does not undo having seen it, unless that was a slip made today.
        if mark.pk and mark.status == Mark.Status.WATCHED:
            set_earlier_viewings(mark, (date for date in viewings_of(mark) if date < today))
        mark.date, mark.moment = today, int(time.time())
    mark.status = status
    mark.score = None if status == Mark.Status.WISH else score or mark.score
    mark.private = mark.private or bool(private)
    return save_mark(mark)


def rate_film(member: Member, film: Film, *, score: int, private: bool | None = None) -> Mark:
    return mark_film(member, film, Mark.Status.WATCHED, score=score, private=private)


def clear_rating(member: Member, film: Film) -> Mark | None:
    """The film stays watched."""
    return change_mark(member, film, score=None)


def set_privacy(member: Member, film: Film, *, private: bool) -> Mark | None:
    return change_mark(member, film, private=private)


@transaction.atomic
def change_mark(member: Member, film: Film, **changes: Any) -> Mark | None:
    mark = find_mark(member, film)
    if mark is None:
        return None
    for field, value in changes.items():
        setattr(mark, field, value)
    return save_mark(mark)


@transaction.atomic
def write_record(
    member: Member,
    film: Film,
    *,
    viewings: Collection[datetime.date],
    review: str,
    spoiler: bool,
    tags: Iterable[str],
    private: bool | None = None,
) -> Mark:
    """Replace all that a mark holds besides its stars. A film with no mark yet becomes watched."""
    mark = find_mark(member, film) or mark_film(member, film, Mark.Status.WATCHED, private=private)
    earlier = sorted(set(viewings))
    if mark.status == Mark.Status.WATCHED:
        mark.date = earlier.pop() if earlier else None
        mark.moment = moment_on(mark.date, mark.moment)
    set_review(mark, review, spoiler=spoiler)
    mark.private = mark.private if private is None else private
    set_earlier_viewings(mark, earlier)
    set_tags(mark, tags)
    return save_mark(mark)


def set_review(mark: Mark, review: str, *, spoiler: bool) -> None:
    """Save the mark afterwards. Votes go with a review, or the next one would start with them."""
    mark.review, mark.spoiler = review, spoiler and bool(review)
    if not review:
        mark.votes.all().delete()


def moment_on(date: datetime.date | None, moment: int | None) -> int | None:
    """A rewatch makes a mark recent again. Dating it back does not unmake the moment at which it was made."""
    if date is None or moment_of(date) <= (moment or 0):
        return moment
    return int(time.time()) if date >= timezone.localdate() else moment_of(date)


def remove_mark(member: Member, film: Film) -> None:
    member.marks.filter(film=film).delete()


@transaction.atomic
def save_mark(mark: Mark) -> Mark:
    mark.edited = int(time.time())
    mark.save()
    return mark


def state_of(mark: Mark | None) -> MarkState | None:
    """All that `restore_mark` needs, as JSON values."""
    if mark is None:
        return None
    state = model_to_dict(mark, exclude=["id", "member", "film"])
    return state | {
        "date": mark.date and mark.date.isoformat(),
        "moment": mark.moment,
        "tags": [tag.name for tag in related(Tag, mark=mark)],
        "earlier_viewings": [viewing.date.isoformat() for viewing in related(EarlierViewing, mark=mark)],
    }


@transaction.atomic
def restore_mark(member: Member, film: Film, state: MarkState | None) -> Mark | None:
    """Undo a change. A mark that has been hidden since stays hidden."""
    if state is None:
        remove_mark(member, film)
        return None
    mark = find_mark(member, film) or Mark(member=member, film=film)
    fields: MarkState = state | {"private": state["private"] or mark.private}
    tags, earlier = fields.pop("tags"), fields.pop("earlier_viewings")
    for field, value in fields.items():
        setattr(mark, field, value)
    mark.date = fields["date"] and datetime.date.fromisoformat(fields["date"])
    save_mark(mark)
    set_tags(mark, tags)
    set_earlier_viewings(mark, map(datetime.date.fromisoformat, earlier))
    return mark
