"""Grows a member of the page benchmark's site to all that the limits allow. Needs Django set up."""

import datetime
import time
from itertools import cycle, islice

from django.db import connection, transaction
from django.utils import timezone

from moviesite.accounts.models import Follow, Member
from moviesite.accounts.services import MAX_FOLLOWS
from moviesite.catalog.models import Film
from moviesite.conversation.models import MAX_REPLY_LENGTH, Reply
from moviesite.conversation.replies import MAX_REPLIES
from moviesite.db.bulk import insert_rows
from moviesite.ratings import bulk, quotas
from moviesite.ratings.incoming import WATCHED, IncomingMark, IncomingReview
from moviesite.ratings.lists import MAX_FILMS, MAX_LISTS
from moviesite.ratings.models import MAX_REVIEW_LENGTH, FilmList, ListEntry
from moviesite.ratings.records import MAX_TAGS, MAX_VIEWINGS
from moviesite.ratings.scores import recount_scores
from moviesite.ratings.writing import MAX_REVIEWS
from moviesite.ratings.years.review import year_to_review

# Left of each quota, so that the benchmark's own writes are accepted.
SPARE = 0.002
FULL_MARKS = 2  # with as many viewings, reviews and tags as one film may have
SENTENCE = "这部电影 is **slow**, and then it is not. "
# What costs the Markdown parser the most for its length.
KNOTTY = "[*a http://a.b/_c ||`"
KNOTTY_REPLIES = 50


def nearly(most):
    return int(most * (1 - SPARE))


def text_of(length, number, part=SENTENCE):
    return f"{number} {part * (length // len(part) + 1)}"[:length]


@transaction.atomic
def grow(member):
    film_ids = list(Film.objects.order_by("pk").values_list("pk", flat=True)[: nearly(quotas.MARKS.most)])
    bulk.delete_marks(member.marks.all())
    bulk.write_marks(list(marks_of(member, film_ids)), [])
    recount_scores(film_ids)
    add_lists(member, film_ids)
    add_replies(member)
    others = Member.objects.exclude(pk__in=[member.pk, *member.blocked_either_way()])[: MAX_FOLLOWS - 1]
    member.follows.all().delete()
    pairs = [pair for other in others for pair in ((member, other), (other, member))]
    Follow.objects.bulk_create((Follow(member=one, other=other) for one, other in pairs), ignore_conflicts=True)


def marks_of(member, film_ids):
    """All in the year that is reviewed, and each tag used once. The full marks are of the most popular films."""
    last_day, now = datetime.date(year_to_review(), 12, 1), int(time.time())
    viewings, tags = (quota.most // quotas.MARKS.most for quota in (quotas.VIEWINGS, quotas.TAGS))
    usual_length = (nearly(quotas.REVIEW_TEXT.most) - FULL_MARKS * MAX_REVIEWS * MAX_REVIEW_LENGTH) // len(film_ids)
    full = set(
        Film.objects.filter(site_score__isnull=False)
        .order_by("-site_score__count")[:FULL_MARKS]
        .values_list("pk", flat=True)
    )
    for number, film_id in enumerate(film_ids):
        if film_id in full:
            counts, length, moment = (MAX_VIEWINGS - 1, MAX_REVIEWS - 2, MAX_TAGS - 2), MAX_REVIEW_LENGTH, now
        elif number < len(film_ids) - FULL_MARKS * MAX_REVIEWS:
            counts, length, moment = (viewings, 1, tags), usual_length, now - 600 * number
        else:
            counts, length, moment = (1, 0, tags), 0, now - 600 * number
        days = sorted(last_day - datetime.timedelta(number % 300 + back) for back in range(counts[0]))
        yield IncomingMark(
            *(member.pk, film_id, WATCHED, 1 + film_id * 7 % 10, last_day, moment),
            announced=moment,
            viewings=tuple(days),
            reviews=tuple(IncomingReview(text_of(length, at), moment=moment) for at in range(counts[1])),
            tags=tuple(f"tag {number} {at}" for at in range(counts[2])),
        )


def add_lists(member, film_ids):
    member.lists.all().delete()
    lists = FilmList.objects.bulk_create(
        FilmList(member=member, name=f"Long {number}", description=text_of(10_000, number))
        for number in range(MAX_LISTS - 1)
    )
    places = ((one.pk, position) for one in lists for position in range(1, MAX_FILMS))
    note = text_of(quotas.NOTE_TEXT.most // quotas.ENTRIES.most, 0)
    entries = ((*place, film_id, note, member.pk) for place, film_id in zip(places, cycle(film_ids)))
    columns = ["film_list_id", "position", "film_id", "note", "added_by_id"]
    insert_rows(ListEntry, columns, islice(entries, nearly(quotas.ENTRIES.most)))


def add_replies(member):
    """All on the first list, whose first page has the slowest."""
    film_list = member.lists.earliest("pk")
    written = connection.ops.adapt_datetimefield_value(timezone.now() - datetime.timedelta(days=1))
    texts = (
        text_of(MAX_REPLY_LENGTH, number, KNOTTY if number < KNOTTY_REPLIES else SENTENCE)
        for number in range(nearly(MAX_REPLIES))
    )
    rows = ((member.pk, film_list.pk, text, False, written) for text in texts)
    insert_rows(Reply, ["member_id", "film_list_id", "text", "spoiler", "created"], rows)
