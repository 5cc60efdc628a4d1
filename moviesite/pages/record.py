"""The member's own record of a film, as the film's page shows it."""

from typing import Any

from django.db.models import Count
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.conversation.replies import count_replies
from moviesite.ratings.records import tags_of, viewings_of
from moviesite.ratings.services import find_mark


def record_context(member: Member, film: Film) -> dict[str, Any]:
    if (mark := find_mark(member, film)) is None:
        return {"film": film, "mark": None}
    viewings = viewings_of(mark)
    reviews = list(mark.reviews.annotate(vote_count=Count("votes")).newest_first())
    count_replies(member, reviews)
    return {
        "film": film,
        "mark": mark,
        "viewings": viewings,
        "seen_today": timezone.localdate() in viewings,
        "tags": tags_of(mark),
        "reviews": reviews,
    }
