"""What a member does to their own reviews."""

import datetime
import time

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from moviesite.ratings.models import MAX_REVIEW_LENGTH, Mark, Report, Review
from moviesite.ratings.quotas import REVIEW_TEXT, REVIEWS, Room
from moviesite.ratings.records import MAX_VIEWINGS
from moviesite.ratings.services import announce, save_mark

MAX_REVIEWS = MAX_VIEWINGS  # of one film by one member


@transaction.atomic
def add_review(mark: Mark, text: str, *, spoiler: bool = False, viewing: datetime.date | None = None) -> Review:
    """Sending the same text twice, as a double click does, gives the same review."""
    if same := mark.reviews.filter(text=text, viewing=viewing).first():
        return same
    if mark.reviews.count() >= MAX_REVIEWS:
        raise ValidationError(_("A film can have up to %(limit)d of your reviews.") % {"limit": MAX_REVIEWS})
    check_text(mark, text)
    check_viewing(mark, viewing)
    Room(mark.member_id).take((REVIEWS, 1), (REVIEW_TEXT, len(text)))
    announce(mark)
    save_mark(mark)
    return mark.reviews.create(
        member_id=mark.member_id,
        film_id=mark.film_id,
        text=text,
        spoiler=spoiler,
        private=mark.private,
        viewing=viewing,
        moment=int(time.time()),
    )


@transaction.atomic
def edit_review(mark: Mark, review: Review, **changes: object) -> Review:
    """Change its `text`, `spoiler`, `viewing` or `private`. Its votes and reports stay."""
    old_text = review.text
    for field, value in changes.items():
        setattr(review, field, value)
    if review.text != old_text:
        check_text(mark, review.text)
        Room(mark.member_id).take((REVIEW_TEXT, len(review.text) - len(old_text)))
        review.private = review.private or mark.private  # New text on a private mark is private.
    check_viewing(mark, review.viewing)
    if changes.get("private") is False and mark.private:
        raise ValidationError(_("Make the mark public first."))
    review.save()
    save_mark(mark)
    return review


@transaction.atomic
def remove_review(mark: Mark, review: Review) -> None:
    review.delete()
    save_mark(mark)


def tidied(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def check_text(mark: Mark, text: str) -> None:
    if not text.strip():
        raise ValidationError(_("A review cannot be empty. To take one away, delete it."))
    if len(text) > MAX_REVIEW_LENGTH:
        raise ValidationError(_("A review can have up to %(limit)d characters.") % {"limit": MAX_REVIEW_LENGTH})
    if Report.objects.removed_reviews().filter(member=mark.member_id, text=text).exists():
        raise ValidationError(_("An admin has removed this review, so it cannot be saved again."))


def check_viewing(mark: Mark, viewing: datetime.date | None) -> None:
    if viewing and not mark.viewings.filter(date=viewing).exists():
        raise ValidationError(_("You have no viewing of this film on %(date)s.") % {"date": viewing.isoformat()})
