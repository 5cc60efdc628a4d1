"""What a member does to their own marks. Pages, the API and the admin all come through here.

No function here takes away a review, a viewing or a tag unless its name says so.
"""

import datetime
import time
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, MergedFilm
from moviesite.core.errors import InputError
from moviesite.db.locking import locks_only
from moviesite.db.prepared import Prepared, by_id
from moviesite.ratings.dates import moment_of
from moviesite.ratings.models import Mark, Tag, Viewing
from moviesite.ratings.quotas import MARKS, TAGS, VIEWINGS, Room
from moviesite.ratings.records import check_tags, check_viewings, contents_of, tags_of, viewings_of

# A viewing that is logged later than this only fills in the diary, and does not reach friends' feeds.
NEWS_FOR = datetime.timedelta(days=7)


class MarkNotEmptyError(InputError):
    """Switching Wish or Watched off would take something of the member's along."""


@Prepared
def marks_of_films(member_id: Any, film_ids: Any) -> QuerySet[Mark]:
    return Mark.objects.filter(member=member_id, film__in=film_ids)


def find_mark(member: Member, film: Film) -> Mark | None:
    return marks_of_films.first(member.pk, [film.pk])


def current_film(film: Film) -> Film:
    """Call it in the transaction that writes: the film may have been merged or deleted since it was looked up."""
    if by_id(Film, [film.pk]):
        return film
    if successor := MergedFilm.successor_of(film.pk):
        return successor
    raise InputError(_("Not saved: %(film)s has just been deleted.") % {"film": film.title})


def current_member(member: Member) -> Member:
    """Call it in the transaction that writes: the account may have been deleted since the request began."""
    if found := by_id(Member, [member.pk]):
        return found[member.pk]
    raise InputError(_("Not saved: your account has been deleted."))


def open_mark(member: Member, film: Film, *, private: bool | None = None) -> Mark:
    """The member's mark, or a new watched one that is not saved yet.

    `private` settles a new mark, and can hide an old one. Only `set_privacy` reveals a mark, so that a page
    left open since before it was hidden cannot.
    """
    if (mark := find_mark(member, film)) is None and (current := current_film(film)) != film:
        film, mark = current, find_mark(member, current)
    if mark is None:
        default = current_member(member).private_by_default
        private = default if private is None else private
        mark = Mark(member=member, film=film, private=private)
        mark_today(mark, Mark.Status.WATCHED)
    elif private and not mark.private:
        apply_privacy(mark, private=True)
    return mark


def mark_today(mark: Mark, status: Mark.Status) -> None:
    mark.status, mark.wish_again = status, False
    mark.marked_on = mark.date = timezone.localdate()
    mark.moment = mark.announced = int(time.time())


def announce(mark: Mark) -> None:
    mark.announced = int(time.time())


@locks_only("member", "film")
def mark_watched(member: Member, film: Film, *, score: int | None = None, private: bool | None = None) -> Mark:
    """It fulfils a first wish, and logs no viewing: the member may have seen the film years ago."""
    mark = open_mark(member, film, private=private)
    if not mark.is_watched:
        mark_today(mark, Mark.Status.WATCHED)
    if score and score != mark.score:
        mark.score = score
        announce(mark)
    return save_mark(mark)


def rate_film(member: Member, film: Film, *, score: int, private: bool | None = None) -> Mark:
    return mark_watched(member, film, score=score, private=private)


@locks_only("member", "film")
def wish_for(member: Member, film: Film, *, private: bool | None = None) -> Mark:
    """For a film that is watched, this means "see it again"."""
    mark = open_mark(member, film, private=private)
    if mark.pk is None:
        mark.status = Mark.Status.WISH
    elif not mark.is_wished:
        mark.wish_again = True
        announce(mark)
    return save_mark(mark)


@locks_only("member", "film")
def drop_wish(member: Member, film: Film) -> None:
    if (mark := find_mark(member, film)) is None:
        return
    if mark.is_watched:
        mark.wish_again = False
        save_mark(mark)
    else:
        remove_empty_mark(mark)


@locks_only("member", "film")
def drop_watched(member: Member, film: Film) -> None:
    """A wish to see it again becomes a plain wish."""
    if (mark := find_mark(member, film)) is None or not mark.is_watched:
        return
    if mark.wish_again and not mark.score and not mark.viewings.exists():
        mark.status, mark.wish_again = Mark.Status.WISH, False
        save_mark(mark)
    else:
        remove_empty_mark(mark)


def remove_empty_mark(mark: Mark) -> None:
    if contents := contents_of(mark):
        message = _("Your mark of %(film)s stays, because it holds %(contents)s.")
        raise MarkNotEmptyError(message % {"film": mark.film.title, "contents": contents})
    mark.delete()


@locks_only("member", "film")
def remove_mark(member: Member, film: Film) -> None:
    """With its stars, viewings, reviews and tags."""
    member.marks.filter(film=film).delete()


@locks_only("member", "film")
def clear_rating(member: Member, film: Film) -> Mark | None:
    """The film stays watched."""
    if mark := find_mark(member, film):
        mark.score = None
        save_mark(mark)
    return mark


@locks_only("member", "film")
def set_privacy(member: Member, film: Film, *, private: bool) -> Mark | None:
    if mark := find_mark(member, film):
        apply_privacy(mark, private=private)
        save_mark(mark)
    return mark


def apply_privacy(mark: Mark, *, private: bool) -> None:
    """Save the mark afterwards. Asking for public what is already public reveals no private review."""
    if private or mark.private:
        mark.reviews.update(private=private)
    mark.private = private


@locks_only("member", "film")
def log_viewings(member: Member, film: Film, dates: Iterable[datetime.date], *, private: bool | None = None) -> Mark:
    """Add them. A wish stays, as "see it again", unless one of them fulfils it."""
    mark, today = open_mark(member, film, private=private), timezone.localdate()
    wished_on = today if mark.is_watched else mark.marked_on or today
    if not mark.is_watched:
        mark.status, mark.wish_again = Mark.Status.WATCHED, True
    known = viewings_of(save_mark(mark))
    if not (new := sorted(set(dates).difference(known))):
        return mark
    check_viewings(new, besides=len(known))
    Room(member.pk).take((VIEWINGS, len(new)))
    Viewing.objects.bulk_create(Viewing(mark=mark, date=date) for date in new)
    if new[-1] >= wished_on:
        mark.wish_again = False
    if new[-1] >= today - NEWS_FOR:
        announce(mark)
    # A rewatch makes a mark recent again. An earlier viewing never moves its timestamp back.
    if moment_of(new[-1]) > (mark.moment or 0):
        mark.moment = int(time.time()) if new[-1] >= today else moment_of(new[-1])
    return save_dated(mark)


@transaction.atomic
def move_viewing(mark: Mark, old: datetime.date, new: datetime.date) -> None:
    """Correct a date. Reviews of that viewing follow it."""
    check_viewings([new])
    mark.reviews.filter(viewing=old).update(viewing=new)
    if mark.viewings.filter(date=old).delete()[0]:
        mark.viewings.get_or_create(date=new)
    save_dated(mark)


@transaction.atomic
def remove_viewings(mark: Mark, dates: Iterable[datetime.date]) -> None:
    """Their reviews stay, and the film stays watched."""
    dates = list(dates)
    mark.reviews.filter(viewing__in=dates).update(viewing=None)
    mark.viewings.filter(date__in=dates).delete()
    save_dated(mark)


@transaction.atomic
def change_tags(mark: Mark, *, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
    """Tags that neither list names stay, so a form sends only what was changed in it."""
    removed = set(map(Tag.key_for, remove))
    names = [*(name for name in tags_of(mark) if Tag.key_for(name) not in removed), *add]
    spellings = Tag.spellings(names)
    check_tags(spellings.values())
    removed_count, _by_model = mark.tags.all().delete()
    if len(spellings) > removed_count:
        Room(mark.member_id).take((TAGS, len(spellings)))
    Tag.objects.bulk_create(Tag(mark=mark, name=name, key=key) for key, name in spellings.items())
    save_mark(mark)


def save_dated(mark: Mark) -> Mark:
    """`save_mark`, after its viewings or the day of its marking have changed."""
    latest = mark.viewings.aggregate(latest=Max("date"))["latest"] if mark.pk else None
    mark.date = latest or mark.marked_on
    return save_mark(mark)


@transaction.atomic(savepoint=False)
def save_mark(mark: Mark) -> Mark:
    if mark.pk is None:
        Room(mark.member_id).take((MARKS, 1))
    mark.edited = int(time.time())
    mark.save()
    return mark
