"""A mark with all that it holds, as one value, and the rules by which several marks of one film become one."""

import datetime
import math
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from moviesite.ratings.dates import DAY, moment_of
from moviesite.ratings.models import Mark, Tag

WATCHED, WISH = Mark.Status.WATCHED.value, Mark.Status.WISH.value


class IncomingReview(NamedTuple):
    text: str
    spoiler: bool = False
    private: bool = False
    viewing: datetime.date | None = None
    moment: int | None = None
    id: int | None = None  # once it is stored


class IncomingMark(NamedTuple):
    """A reader leaves both ids at 0, for the importer to fill in."""

    member_id: int
    film_id: int
    status: str
    score: int | None
    marked_on: datetime.date | None
    moment: int | None
    private: bool = False
    wish_again: bool = False
    edited: int | None = None
    announced: int | None = None
    viewings: tuple[datetime.date, ...] = ()  # oldest first
    reviews: tuple[IncomingReview, ...] = ()  # oldest first
    tags: tuple[str, ...] = ()

    @property
    def date(self) -> datetime.date | None:
        return self.viewings[-1] if self.viewings else self.marked_on

    @property
    def is_wished(self) -> bool:
        return self.wish_again or self.status == WISH

    def made_at(self) -> int | None:
        """Its moment, or else its date's. A future one is ignored, or the mark would stay on top of every feed."""
        moment = self.moment or (moment_of(date) if (date := self.date) else None)
        return moment if moment is None or moment < time.time() + DAY else None

    def hidden(self) -> "IncomingMark":
        return self._replace(private=True, reviews=tuple(review._replace(private=True) for review in self.reviews))

    def viewed(self) -> "IncomingMark":
        """For a file whose date says when the film was seen, and not just when it was marked."""
        return self._replace(viewings=(self.marked_on,)) if self.marked_on and self.status == WATCHED else self

    def reviewed(self, text: str, *, spoiler: bool = False) -> "IncomingMark":
        """For a file that has one review in a row, which is of that row's viewing."""
        if not text:
            return self
        viewing = self.marked_on if self.marked_on in self.viewings else None
        return self._replace(reviews=(IncomingReview(text, spoiler, self.private, viewing, self.made_at()),))


def recency(mark: IncomingMark) -> float:
    """An old mark that was changed on the site yesterday is as recent as that."""
    made = mark.made_at()
    return max(-math.inf if made is None else made, mark.edited or -math.inf)


def strength(mark: IncomingMark) -> tuple[bool, float]:
    """Which mark wins: seen beats wish, and then the later beats the earlier."""
    return mark.status == WATCHED, recency(mark)


def outranks(stored: IncomingMark, incoming: IncomingMark) -> bool:
    """A mark edited on the site is not changed by a file's mark that is neither newer nor stronger."""
    if stored.edited is None:
        return False
    return recency(incoming) <= stored.edited and strength(incoming) <= strength(stored)


def combine(marks: Sequence[IncomingMark]) -> IncomingMark:
    """As `unite`, but a mark that turns private takes its reviews along."""
    is_private = any(mark.private for mark in marks)
    return unite([mark.hidden() if is_private and not mark.private else mark for mark in marks])


def unite(marks: Sequence[IncomingMark]) -> IncomingMark:
    """The strongest mark, or the last of equals, with what it lacks and every viewing, review and tag. Private wins."""
    if len(marks) == 1:
        return marks[0]
    ordered = sorted(marks, key=strength)
    best = ordered[-1]
    alike = [mark for mark in reversed(ordered) if mark.status == best.status]
    # Seeing a film fulfils an earlier wish. A later one is a wish to see it again.
    wished_since = any(mark.status == WISH and recency(mark) > recency(best) for mark in marks)
    return best._replace(
        score=next((mark.score for mark in alike if mark.score), None),
        marked_on=next((mark.marked_on for mark in alike if mark.marked_on), None),
        private=any(mark.private for mark in marks),
        wish_again=wished_since or any(mark.wish_again for mark in marks),
        edited=max((mark.edited for mark in alike if mark.edited), default=None),
        announced=max((mark.announced for mark in alike if mark.announced), default=None),
        viewings=tuple(sorted({date for mark in marks for date in mark.viewings})),
        reviews=distinct_reviews([review for mark in ordered for review in mark.reviews]),
        tags=tuple(Tag.spellings(tag for mark in ordered for tag in mark.tags).values()),
    )


def distinct_reviews(reviews: Sequence[IncomingReview]) -> tuple[IncomingReview, ...]:
    """Every stored review stays. One from a file is added unless its text is there, and then private wins."""
    kept = [review for review in reviews if review.id]
    texts = {review.text for review in kept}
    for review in reviews:
        if review.text not in texts:
            texts.add(review.text)
            kept.append(review)
    hidden = {review.text for review in reviews if review.private and not review.id}
    return oldest_first(review._replace(private=True) if review.text in hidden else review for review in kept)


def oldest_first(reviews: Iterable[IncomingReview]) -> tuple[IncomingReview, ...]:
    return tuple(sorted(reviews, key=lambda one: (one.moment is not None, one.moment, one.id or math.inf)))


def is_same(first: IncomingMark, second: IncomingMark) -> bool:
    """Tags that differ only in order or case are no change."""
    tags = [set(map(Tag.key_for, mark.tags)) for mark in (first, second)]
    return tags[0] == tags[1] and first._replace(tags=second.tags) == second
