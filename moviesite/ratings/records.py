"""What a mark holds besides its stars: viewings, a review and tags."""

import datetime
import re
from collections.abc import Collection, Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Exists, F, Min, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import FIRST_YEAR, Film
from moviesite.prepared import Prepared
from moviesite.ratings.bulk import by_key
from moviesite.ratings.models import MAX_TAG_LENGTH, EarlierViewing, Mark, Tag

MAX_TAGS, MAX_VIEWINGS = 50, 500
MARKS_READ_FOR_TAGS = 2000
TAG_SEPARATOR = re.compile(r"[,，、;；\n]")


def viewings_of(mark: Mark) -> list[datetime.date]:
    """Oldest first. A wish's own date is the day of the wish, and no viewing."""
    latest = [mark.date] if mark.date and mark.status == Mark.Status.WATCHED else []
    return sorted({*(viewing.date for viewing in mark.earlier_viewings.all()), *latest})


def tags_of(mark: Mark) -> list[str]:
    return [tag.name for tag in sorted(mark.tags.all(), key=lambda tag: tag.pk)]


def split_tags(text: str) -> list[str]:
    return [name for part in TAG_SEPARATOR.split(text) if (name := " ".join(part.split()))]


def check_viewings(dates: Collection[datetime.date]) -> None:
    if len(dates) > MAX_VIEWINGS:
        raise ValidationError(_("A film can have up to %(limit)d viewings.") % {"limit": MAX_VIEWINGS})
    # A day's grace, for a browser whose time zone the site does not know.
    if any(date.year < FIRST_YEAR or date > timezone.localdate() + datetime.timedelta(1) for date in dates):
        raise ValidationError(_("A viewing needs a real date that is not in the future."))


def check_tags(tags: Collection[str]) -> None:
    if len(tags) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in tags):
        message = _("A film can have up to %(tags)d tags of %(length)d characters each.")
        raise ValidationError(message % {"tags": MAX_TAGS, "length": MAX_TAG_LENGTH})


@transaction.atomic
def set_earlier_viewings(mark: Mark, dates: Iterable[datetime.date]) -> None:
    mark.earlier_viewings.all().delete()
    EarlierViewing.objects.bulk_create(EarlierViewing(mark=mark, date=date) for date in set(dates))


@transaction.atomic
def set_tags(mark: Mark, names: Iterable[str]) -> None:
    mark.tags.all().delete()
    Tag.objects.bulk_create(Tag(mark=mark, name=name, key=key) for key, name in by_key(names).items())


@Prepared
def tags_on_latest_marks(film_id: Any) -> QuerySet[Tag, Any]:
    latest = Mark.objects.filter(film=film_id).public().order_by(F("moment").desc(nulls_last=True))
    tags = Tag.objects.filter(mark__in=latest.values("pk")[:MARKS_READ_FOR_TAGS])
    # As a subquery, a mark is read only once it is known to have a tag.
    return commonest_first(tags.filter(Exists(Mark.objects.filter(pk=OuterRef("mark")).of_active_members())))


def public_tags(film: Film, *, limit: int) -> list[str]:
    """The commonest on the film's latest public marks."""
    return [name for (name,) in tags_on_latest_marks.rows(film.pk)[:limit]]


def own_tags(member: Member, *, limit: int) -> list[str]:
    return commonest(Tag.objects.filter(mark__member=member), limit)


def commonest(tags: QuerySet[Tag], limit: int) -> list[str]:
    return [name for (name,) in commonest_first(tags)[:limit]]


def commonest_first(tags: QuerySet[Tag]) -> QuerySet[Tag, Any]:
    counted = tags.values("key").annotate(uses=Count("pk"), spelling=Min("name"))
    return counted.order_by("-uses", "key").values_list("spelling")
