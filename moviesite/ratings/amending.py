"""Changing any parts of a mark at once, by the rules that pages apply to each part."""

import datetime
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.locking import locks_only
from moviesite.ratings import services, writing
from moviesite.ratings.models import Mark
from moviesite.ratings.records import check_tags, reviews_of, split_tags, tags_of, viewings_of


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Names the field in a refusal."""
    try:
        yield
    except ValidationError as error:
        raise ValidationError({field: error.messages}) from error


@locks_only("member", "film")
def amend_mark(member: Member, film: Film, changes: Mapping[str, Any]) -> Mark:
    """`changes` holds any of status, wish, score, private, viewings, review, spoiler and tags. The others stay."""
    status, score = changes.get("status"), changes.get("score")
    if status == Mark.Status.WISH and score:
        raise ValidationError({"status": _("Only a watched film can have a rating.")})
    wish = changes.get("wish", True if status == Mark.Status.WISH else None)
    if status == Mark.Status.WISH and not wish:
        raise ValidationError({"wish": _("The status is a wish, so this cannot be false.")})
    old, private = services.find_mark(member, film), changes.get("private")
    if status == Mark.Status.WATCHED or score or not (old or wish):
        services.mark_watched(member, film, score=score, private=private)
    if wish:
        services.wish_for(member, film, private=private)
    if "score" in changes and not score:
        services.clear_rating(member, film)
    if private is not None:
        services.set_privacy(member, film, private=private)

    if "viewings" in changes:
        with blaming("viewings"):
            replace_viewings(member, film, changes["viewings"])
    elif status == Mark.Status.WATCHED and not (old and old.is_watched):
        services.log_viewings(member, film, [timezone.localdate()])
    # Last, because a viewing fulfils a wish, and the request may ask for both.
    mark = services.wish_for(member, film) if wish else services.open_mark(member, film)
    if wish is False:
        if not mark.is_watched:
            raise ValidationError({"wish": _("This mark is only a wish. Delete it, or make the film watched.")})
        mark.wish_again = False
        services.save_mark(mark)
    if "tags" in changes:
        with blaming("tags"):
            check_tags(tags := [name for text in changes["tags"] for name in split_tags(text)])
            services.change_tags(mark, add=tags, remove=tags_of(mark))
    if "review" in changes or "spoiler" in changes:
        with blaming("review"):
            amend_latest_review(mark, changes)
    return mark


def replace_viewings(member: Member, film: Film, dates: list[datetime.date]) -> None:
    mark = services.open_mark(member, film)
    services.remove_viewings(mark, set(viewings_of(mark)).difference(dates))
    if dates:
        services.log_viewings(member, film, dates)


def amend_latest_review(mark: Mark, changes: Mapping[str, Any]) -> None:
    """An empty text deletes it."""
    latest = next(reversed(reviews_of(mark)), None)
    text = writing.tidied(changes.get("review", latest.text if latest else ""))
    spoiler = changes.get("spoiler", latest is not None and latest.spoiler)
    if latest and text:
        writing.edit_review(mark, latest, text=text, spoiler=spoiler)
    elif latest:
        writing.remove_review(mark, latest)
    elif text:
        writing.add_review(mark, text, spoiler=spoiler)
