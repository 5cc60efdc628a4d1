"""What a member does to their own marks. Pages and the admin both come through here."""

import time
from typing import Any

from django.db import transaction
from django.forms.models import model_to_dict
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.models import Mark

MarkState = dict[str, Any]


def find_mark(member: Member, film: Film) -> Mark | None:
    return member.marks.filter(film=film).first()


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
        mark.date, mark.moment = timezone.localdate(), int(time.time())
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
    return state | {"date": mark.date and mark.date.isoformat(), "moment": mark.moment}


@transaction.atomic
def restore_mark(member: Member, film: Film, state: MarkState | None) -> Mark | None:
    """Undo a change. A mark that has been hidden since stays hidden."""
    if state is None:
        remove_mark(member, film)
        return None
    mark = find_mark(member, film) or Mark(member=member, film=film)
    for field, value in (state | {"private": state["private"] or mark.private}).items():
        setattr(mark, field, value)
    mark.clean_fields(exclude=["member", "film", "moment", "edited"])
    return save_mark(mark)
