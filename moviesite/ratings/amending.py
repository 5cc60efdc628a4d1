"""Changing any parts of a mark at once, by the rules that pages apply to each part."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.models import Mark
from moviesite.ratings.records import check_tags, check_viewings, split_tags, tags_of, viewings_of
from moviesite.ratings.services import find_mark, mark_film, save_mark, write_record


@transaction.atomic
def amend_mark(member: Member, film: Film, changes: Mapping[str, Any]) -> Mark:
    """`changes` holds any of status, score, private, viewings, review, spoiler and tags. The others stay."""
    record, score, private = checked_record(changes), changes.get("score"), changes.get("private")
    mark = find_mark(member, film)
    status = Mark.Status(changes.get("status") or (mark.status if mark and not score else Mark.Status.WATCHED))
    if score and status == Mark.Status.WISH:
        raise ValidationError({"status": _("Only a watched film can have a rating.")})
    mark = mark_film(member, film, status, score=score, private=private)
    # `mark_film` neither clears a score nor reveals a mark.
    wanted = changes.get("score", mark.score), changes.get("private", mark.private)
    if wanted != (mark.score, mark.private):
        mark.score, mark.private = wanted
        save_mark(mark)
    if not record:
        return mark
    kept: dict[str, Any] = {
        "viewings": viewings_of(mark),
        "review": mark.review,
        "spoiler": mark.spoiler,
        "tags": tags_of(mark),
    }
    return write_record(member, film, **(kept | record))


def checked_record(changes: Mapping[str, Any]) -> dict[str, Any]:
    record = {part: changes[part] for part in ("viewings", "review", "spoiler", "tags") if part in changes}
    if "review" in record:
        record["review"] = record["review"].replace("\r\n", "\n").strip()
    if "tags" in record:
        record["tags"] = [name for text in record["tags"] for name in split_tags(text)]
    for part, check in (("viewings", check_viewings), ("tags", check_tags)):
        try:
            check(record.get(part, []))
        except ValidationError as error:
            raise ValidationError({part: error}) from error
    return record
