"""What a mark holds besides its stars: viewings, a review and tags."""

import datetime
import re
from collections.abc import Collection, Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import FIRST_YEAR, Film
from moviesite.ratings.models import MAX_TAG_LENGTH, EarlierViewing, Mark, Tag

MAX_TAGS, MAX_VIEWINGS = 50, 500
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
    by_key: dict[str, str] = {}
    for name in names:
        by_key.setdefault(Tag.key_for(name), name)
    mark.tags.all().delete()
    Tag.objects.bulk_create(Tag(mark=mark, name=name, key=key) for key, name in by_key.items())


def public_tags(film: Film, *, limit: int) -> list[str]:
    return commonest(Tag.objects.filter(mark__film=film, mark__private=False, mark__member__is_active=True), limit)


def own_tags(member: Member, *, limit: int) -> list[str]:
    return commonest(Tag.objects.filter(mark__member=member), limit)


def commonest(tags: QuerySet[Tag], limit: int) -> list[str]:
    counted = tags.values("key").annotate(uses=Count("pk"), spelling=Min("name")).order_by("-uses", "key")
    return list(counted.values_list("spelling", flat=True)[:limit])
