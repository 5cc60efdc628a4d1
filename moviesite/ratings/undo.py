"""Taking back an action on a mark.

Whatever the action removed (reviews with their votes, viewings, tags) can always be put back, since that takes
nothing away. Its status and stars go back only while nothing newer has changed them.
"""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.db.locking import require_locks, row
from moviesite.db.prepared import related
from moviesite.ratings import services
from moviesite.ratings.changes import marks_changed
from moviesite.ratings.models import Mark, Report, Review, Tag, Undo, Viewing, Vote
from moviesite.ratings.records import is_bare

State = dict[str, Any]

UNDO_LASTS = datetime.timedelta(hours=1)
MARK_FIELDS = ["status", "wish_again", "score", "marked_on", "moment", "announced"]
REVIEW_FIELDS = ["id", "text", "spoiler", "private", "viewing", "moment"]
NO_MARK: State = {"fields": None, "private": False, "viewings": [], "tags": [], "reviews": []}


@contextmanager
def undoable(member: Member, film: Film) -> Iterator[Undo]:
    """Records what the block does to this mark. If it does nothing, the `Undo` is left without an id."""
    with transaction.atomic():
        before, step = state_of(services.find_mark(member, film)), Undo(member=member, film=film)
        yield step
        after = state_of(services.find_mark(member, film))
        if before != after:
            step.change = difference(before, after)
            step.save()


def state_of(mark: Mark | None) -> State:
    if mark is None:
        return NO_MARK
    state = NO_MARK | {"fields": values_of(mark, MARK_FIELDS), "private": mark.private}
    if is_bare(mark):
        return state
    return state | {
        "viewings": sorted(viewing.date.isoformat() for viewing in related(Viewing, mark=mark)),
        "tags": [tag.name for tag in related(Tag, mark=mark)],
        "reviews": [
            values_of(review, REVIEW_FIELDS)
            | {
                "voters": [vote.member_id for vote in related(Vote, review=review)],
                "reports": [report.pk for report in related(Report, review=review)],
            }
            for review in related(Review, mark=mark)
        ],
    }


def values_of(instance: Model, fields: list[str]) -> State:
    values = {name: getattr(instance, name) for name in fields}
    return {name: value.isoformat() if isinstance(value, datetime.date) else value for name, value in values.items()}


def difference(before: State, after: State) -> State:
    kept = {review["id"]: review["viewing"] for review in after["reviews"]}
    return {
        "before": before["fields"],
        "after": outline(after),
        "private": before["private"],
        "logged": [day for day in after["viewings"] if day not in before["viewings"]],
        "viewings": [day for day in before["viewings"] if day not in after["viewings"]],
        "tags": [name for name in before["tags"] if name not in after["tags"]],
        "reviews": [review for review in before["reviews"] if review["id"] not in kept],
        "untied": [
            [review["id"], review["viewing"]]
            for review in before["reviews"]
            if review["viewing"] != kept.get(review["id"], review["viewing"])
        ],
    }


def outline(state: State) -> list[Any] | None:
    """The parts of a mark that must be unchanged since the action, for undo to restore its status and stars."""
    fields = state["fields"]
    return fields and [fields["status"], fields["wish_again"], fields["score"], state["viewings"]]


@transaction.atomic
def undo(member: Member, undo_id: int) -> Film:
    """Each step works once, and never makes anything public."""
    too_late = InputError(_("That can no longer be undone."))
    step = recent_steps(member).filter(pk=undo_id).first()
    if step is None:
        raise too_late
    film, change = step.film, step.change
    require_locks([row(Film, film.pk)])
    now = state_of(services.find_mark(member, film))
    is_as_left = outline(now) == change["after"]
    if change["before"] is None:
        if not is_as_left or now["reviews"] or now["tags"]:
            raise too_late
        step.delete()
        services.remove_mark(member, film)
    elif is_as_left or change["reviews"] or change["viewings"] or change["tags"]:
        put_back(services.open_mark(member, film, private=change["private"]), change, is_as_left=is_as_left)
        step.delete()
    else:
        raise too_late
    return film


@transaction.atomic
def restore_fulfilled_wish(member: Member, film: Film) -> bool:
    """Pressing Watched fulfils a wish, so pressing it again brings that wish back. Returns whether it did."""
    step = recent_steps(member).filter(film=film).order_by("pk").last()
    if step is None or (step.change["before"] or {}).get("status") != Mark.Status.WISH:
        return False
    only_watched = [Mark.Status.WATCHED, False, None, []]
    if not outline(state_of(services.find_mark(member, film))) == step.change["after"] == only_watched:
        return False
    undo(member, step.pk)
    return True


def recent_steps(member: Member) -> QuerySet[Undo]:
    return member.undos.filter(created__gt=timezone.now() - UNDO_LASTS)


def put_back(mark: Mark, change: State, *, is_as_left: bool) -> None:
    if is_as_left or mark.pk is None:
        vars(mark).update(change["before"], marked_on=date_from(change["before"]["marked_on"]))
    if change["viewings"] and not mark.is_watched:
        mark.status, mark.wish_again = Mark.Status.WATCHED, True
    mark.save()  # Not `save_mark`, whose quota would refuse a member who is over it what they had.
    if is_as_left:
        services.remove_viewings(mark, map(datetime.date.fromisoformat, change["logged"]))
    Viewing.objects.bulk_create((Viewing(mark=mark, date=day) for day in change["viewings"]), ignore_conflicts=True)
    for review_id, day in change["untied"]:
        mark.reviews.filter(pk=review_id, viewing=None).update(viewing=day)
    tags = Tag.spellings(change["tags"]).items()
    Tag.objects.bulk_create((Tag(mark=mark, key=key, name=name) for key, name in tags), ignore_conflicts=True)
    for review in change["reviews"]:
        put_back_review(mark, review)
    services.save_dated(mark)


def put_back_review(mark: Mark, saved: State) -> None:
    """With its votes and reports, and with whatever an admin has decided about it meanwhile."""
    reports = Report.objects.filter(pk__in=saved["reports"])
    decisions = set(reports.values_list("state", flat=True))
    if Report.State.REMOVED in decisions:
        return
    review = Review(mark=mark, member_id=mark.member_id, film_id=mark.film_id)
    vars(review).update({name: saved[name] for name in REVIEW_FIELDS})
    review.private = review.private or mark.private
    review.spoiler = review.spoiler or Report.State.FLAGGED in decisions
    if review.viewing and not mark.viewings.filter(date=review.viewing).exists():
        review.viewing = None
    review.save(force_insert=True)
    Vote.objects.bulk_create(Vote(review=review, member=one) for one in Member.objects.filter(pk__in=saved["voters"]))
    reports.update(review=review)


def date_from(text: str | None) -> datetime.date | None:
    return datetime.date.fromisoformat(text) if text else None


@transaction.atomic
def forget_old_undos() -> None:
    old = Undo.objects.filter(created__lte=timezone.now() - UNDO_LASTS)
    film_ids = set(old.values_list("film", flat=True))
    old.delete()
    marks_changed.send(Mark, film_ids=film_ids)
