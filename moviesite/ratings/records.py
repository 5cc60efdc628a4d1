"""What a mark holds besides its stars: viewings, reviews and tags."""

import datetime
import re
from collections.abc import Collection
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, Exists, F, Min, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from moviesite.accounts.models import Member
from moviesite.catalog.models import FIRST_YEAR, Film
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import MAX_TAG_LENGTH, Mark, Review, Tag, Viewing

MAX_TAGS, MAX_VIEWINGS = 50, 500
MARKS_READ_FOR_TAGS = 2000


@Prepared
def any_part(mark_id: Any) -> QuerySet[Viewing, Any]:
    parts: list[QuerySet[Any]] = [Viewing.objects.all(), Tag.objects.all(), Review.objects.all()]
    viewings, tags, reviews = (part.filter(mark=mark_id).order_by().values_list("pk") for part in parts)
    return viewings.union(tags, reviews, all=True)[:1]


def is_bare(mark: Mark) -> bool:
    """Whether it has no viewing, tag or review. Most marks have none, and this asks in one query."""
    return not any_part.rows(mark.pk)


TAG_SEPARATOR = re.compile(r"[,，、;；\n]")


def viewings_of(mark: Mark) -> list[datetime.date]:
    """Oldest first."""
    return sorted(viewing.date for viewing in mark.viewings.all())


def reviews_of(mark: Mark) -> list[Review]:
    """Oldest first, private ones included."""
    return sorted(mark.reviews.all(), key=lambda review: (review.moment is not None, review.moment, review.pk))


def tags_of(mark: Mark) -> list[str]:
    return [tag.name for tag in sorted(mark.tags.all(), key=lambda tag: tag.pk)]


def split_tags(text: str) -> list[str]:
    return [name for part in TAG_SEPARATOR.split(text) if (name := " ".join(part.split()))]


def check_viewings(dates: Collection[datetime.date], *, besides: int = 0) -> None:
    if len(dates) + besides > MAX_VIEWINGS:
        raise ValidationError(_("A film can have up to %(limit)d viewings.") % {"limit": MAX_VIEWINGS})
    # A day's grace, for a browser whose time zone the site does not know.
    if any(date.year < FIRST_YEAR or date > timezone.localdate() + datetime.timedelta(1) for date in dates):
        raise ValidationError(_("A viewing needs a real date that is not in the future."))


def check_tags(tags: Collection[str]) -> None:
    if len(tags) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in tags):
        message = _("A film can have up to %(tags)d tags of %(length)d characters each.")
        raise ValidationError(message % {"tags": MAX_TAGS, "length": MAX_TAG_LENGTH})


def contents_of(mark: Mark) -> str:
    """In words, all that would go with the mark. It is empty for a bare one."""
    reviews, viewings, tags = mark.reviews.count(), mark.viewings.count(), mark.tags.count()
    parts = [
        mark.score and _("your stars"),
        reviews and ngettext("%(count)d review", "%(count)d reviews", reviews) % {"count": reviews},
        viewings and ngettext("%(count)d viewing", "%(count)d viewings", viewings) % {"count": viewings},
        tags and ngettext("%(count)d tag", "%(count)d tags", tags) % {"count": tags},
    ]
    named = [part for part in parts if isinstance(part, str)]
    if len(named) < 2:
        return "".join(named)
    # Django's `get_text_list` puts spaces around "and", which Chinese does not.
    return _("%(others)s and %(last)s") % {"others": pgettext("in a list", ", ").join(named[:-1]), "last": named[-1]}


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
