"""Saves what was changed in a `RecordForm`, and leaves alone what was changed elsewhere while it was open."""

import datetime
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.pages.privacy import privacy_to_save, remember_choice, set_lock
from moviesite.pages.record_forms import ADDED_VIEWING, digest
from moviesite.ratings import services, writing
from moviesite.ratings.models import Mark, Review

Fields = dict[str, Any]


@dataclass(frozen=True)
class DateChanges:
    added: list[datetime.date]
    moved: dict[datetime.date, datetime.date]
    emptied: list[datetime.date]

    @classmethod
    def of(cls, fields: Fields) -> "DateChanges":
        pairs = list(zip_longest(fields["shown_viewings"], fields["viewings"]))
        return cls(
            added=[new for old, new in pairs if new and not old],
            moved={old: new for old, new in pairs if old and new and old != new},
            emptied=[old for old, new in pairs if old and not new],
        )


@transaction.atomic
def save_record(request: HttpRequest, member: Member, film: Film, fields: Fields) -> list[str]:
    """Returns what to tell the member."""
    services.current_member(member)
    film, dates = services.current_film(film), DateChanges.of(fields)
    mark = services.find_mark(member, film)
    review = review_being_edited(mark, fields)
    new_tags = [tag for tag in fields["tags"] if tag not in fields["shown_tags"]]
    old_tags = [tag for tag in fields["shown_tags"] if tag not in fields["tags"]]

    # Only unticking the box makes a mark public: it may have been made private since the form opened.
    if fields["shown_private"] and not fields["private"]:
        set_lock(request, member, film, private=False)
    if mark is None and not (fields["review"] or dates.added or dates.moved or new_tags):
        if fields["private"]:
            set_lock(request, member, film, private=True)
        return [_("There was nothing to save.")]
    private = privacy_to_save(request, film, mark, fields["private"] or None)
    mark = services.save_mark(services.open_mark(member, film, private=private))

    move_viewings(mark, dates.moved)
    if dates.added:
        mark = services.log_viewings(member, film, dates.added)
    if new_tags or old_tags:
        services.change_tags(mark, add=new_tags, remove=old_tags)
    notes = [_("Your mark of %(film)s is saved.") % {"film": film.title}, *save_review(mark, review, fields, dates)]
    if dates.emptied:
        notes.append(_("The date that you emptied is kept. To remove it, use Remove beside it on the film's page."))
    remember_choice(request, film, None)
    return notes


def review_being_edited(mark: Mark | None, fields: Fields) -> Review | None:
    review = mark.reviews.filter(pk=fields["review_id"]).first() if mark and fields["review_id"] else None
    if fields["review_id"] and fields["review"] and review is None:
        raise InputError(
            _(
                "Not saved: this review has been deleted since you opened it. "
                "Copy the text if you want to keep it, then empty the box to save the rest."
            )
        )
    return review


def move_viewings(mark: Mark, moved: dict[datetime.date, datetime.date]) -> None:
    """A date is vacated before another moves onto it. Dates that only swap places stay as they are."""
    waiting = dict(moved)
    while ready := [old for old, new in waiting.items() if new not in waiting]:
        for old in ready:
            services.move_viewing(mark, old, waiting.pop(old))


def save_review(mark: Mark, review: Review | None, fields: Fields, dates: DateChanges) -> list[str]:
    text, spoiler = fields["review"], fields["spoiler"]
    if not text:
        kept = _("The review that you emptied is kept. To delete it, use Delete under it on the film's page.")
        return [kept] if review else []
    viewing = chosen_viewing(fields, dates)
    if review is None:
        writing.add_review(mark, text, spoiler=spoiler, viewing=viewing)
        return []
    review.refresh_from_db()  # Its viewing may just have moved.
    changes: Fields = {}
    if digest(text) not in (fields["shown_review"], digest(review.text)):
        if digest(review.text) != fields["shown_review"]:
            second = writing.add_review(mark, text, spoiler=spoiler, viewing=viewing)
            if review.private:
                writing.edit_review(mark, second, private=True)
            return [_("This review was also edited elsewhere, so both texts are kept. Delete the one you do not want.")]
        changes["text"] = text
    if spoiler != fields["shown_spoiler"]:
        changes["spoiler"] = spoiler
    if fields["viewing"] != fields["shown_viewing"]:
        changes["viewing"] = viewing
    if changes:
        writing.edit_review(mark, review, **changes)
    return []


def chosen_viewing(fields: Fields, dates: DateChanges) -> datetime.date | None:
    if fields["viewing"] != ADDED_VIEWING:
        return dates.moved.get(fields["viewing"], fields["viewing"])
    if not dates.added:
        raise InputError(_("Fill in the date of the viewing that the review is about."))
    return dates.added[-1]
