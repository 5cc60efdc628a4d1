"""The club's week, for the digest and for chat. It holds only what a visitor to an open site could read."""

import time
from collections.abc import Collection
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from moviesite.catalog.visibility import visible_films
from moviesite.conversation.wording import Item, name_of, teaser_of
from moviesite.ratings.charts import weekly_chart
from moviesite.ratings.dates import WEEK
from moviesite.ratings.models import Review
from moviesite.ratings.reviews import vote_count
from moviesite.screenings.models import Screening
from moviesite.screenings.wording import time_of

ITEMS_EACH = 5


class Section(NamedTuple):
    heading: str
    items: list[Item]


def club_news(blocked: Collection[int] = (), *, quote_reviews: bool = True) -> list[Section]:
    """Those sections that have something, in the active language, without anything by the `blocked` members.

    Titles and details are plain text, which members may have typed.
    """
    reviews = [item if quote_reviews else item._replace(detail="") for item in best_reviews(blocked)]
    sections = [
        Section(_("Coming screenings"), coming_screenings(blocked)),
        Section(_("Liked this week"), liked_films()),
        Section(_("This week’s reviews"), reviews),
    ]
    return [section for section in sections if section.items]


def coming_screenings(blocked: Collection[int]) -> list[Item]:
    """Without the place or the link, which are for members only."""
    coming = Screening.objects.not_started().coming().exclude(host__in=blocked).select_related("film")
    return [Item(str(one), time_of(one), one.get_absolute_url()) for one in coming[:ITEMS_EACH]]


def liked_films() -> list[Item]:
    chart = weekly_chart()
    films = visible_films(AnonymousUser(), [place.film_id for place in chart])
    return [
        Item(
            str(film),
            ngettext("%(count)d rating this week", "%(count)d ratings this week", place.ratings)
            % {"count": place.ratings},
            film.get_absolute_url(),
        )
        for place in chart
        if (film := films.get(place.film_id))
    ][:ITEMS_EACH]


def best_reviews(blocked: Collection[int]) -> list[Item]:
    now = int(time.time())
    recent = Review.objects.shown().published(blocked).filter(moment__range=(now - WEEK, now))
    best = recent.order_by(vote_count().desc(), "-moment", "-pk").select_related("member", "film")[:ITEMS_EACH]
    return [
        Item(
            name_of(review),
            teaser_of(review),
            review.get_absolute_url(),
        )
        for review in best
    ]
