"""The member's own record of a film, as the film's page shows it."""

from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.conversation.replies import count_replies
from moviesite.db.prepared import Prepared, related
from moviesite.ratings.models import Review, Tag, Viewing
from moviesite.ratings.records import is_bare
from moviesite.ratings.services import find_mark


@Prepared
def with_vote_counts(mark_id: Any) -> QuerySet[Review]:
    return Review.objects.filter(mark=mark_id).annotate(vote_count=Count("votes")).newest_first()


def record_context(member: Member, film: Film) -> dict[str, Any]:
    if (mark := find_mark(member, film)) is None or is_bare(mark):
        return {"film": film, "mark": mark}
    viewings = sorted(viewing.date for viewing in related(Viewing, mark=mark))
    reviews = with_vote_counts.objects(mark.pk)
    count_replies(member, reviews)
    return {
        "film": film,
        "mark": mark,
        "viewings": viewings,
        "seen_today": timezone.localdate() in viewings,
        "tags": [tag.name for tag in related(Tag, mark=mark)],
        "reviews": reviews,
    }
