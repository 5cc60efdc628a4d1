"""The member's own marks, private ones included. Nobody else's are within reach."""

import datetime
from enum import StrEnum
from typing import Annotated, Any

from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _
from ninja import Path, Query, Router, Status
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, Strict, StrictBool

from moviesite.api.access import TokenRequest
from moviesite.api.errors import ApiError, Code, replies
from moviesite.api.fields import Absent, Decade, Id, Stars, text
from moviesite.api.paging import Page, Window
from moviesite.api.shapes import FilmBrief, briefs_by_id, find_films
from moviesite.api.writing import REFUSALS, conflicts_refused, no_content
from moviesite.catalog.models import Film
from moviesite.db.locking import row, with_locks
from moviesite.db.prepared import in_order
from moviesite.ratings.amending import amend_mark
from moviesite.ratings.history import ORDERS, History, Selection
from moviesite.ratings.models import MAX_REVIEW_LENGTH, MAX_TAG_LENGTH, Mark, Review
from moviesite.ratings.records import MAX_TAGS, MAX_VIEWINGS, reviews_of, tags_of, viewings_of
from moviesite.ratings.services import find_mark, remove_mark

router = Router(tags=["marks"])

MarkOrder = StrEnum("MarkOrder", list(ORDERS))  # type: ignore[misc]


def written_date(value: Any) -> datetime.date:
    """Left to itself, pydantic takes a number for a timestamp."""
    if not isinstance(value, str) or (date := datetime.date.fromisoformat(value)).isoformat() != value:
        raise ValueError("write a date as YYYY-MM-DD")
    return date


TagName = Annotated[str, text(MAX_TAG_LENGTH)]
Date = Annotated[datetime.date, BeforeValidator(written_date)]


class MarkChoice(Window):
    status: Mark.Status | Absent = None
    stars: Stars | Absent = None
    genre: Id | Absent = None
    decade: Decade | Absent = None
    tag: TagName = ""
    private_only: bool = False
    order: MarkOrder = Field(
        MarkOrder("latest"),
        description="By date (latest, earliest), stars (highest, lowest), year (newest, oldest) or site score.",
    )


class MarkChanges(BaseModel):
    """A field that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"stars": 4.5}]})

    # Factories, because the description would show a plain default as the value that a missing field takes.
    status: Mark.Status = Field(
        default_factory=lambda: Mark.Status.WATCHED,
        description="`watched` logs today's viewing of an unseen film. `wish` for a seen one means see it again.",
    )
    wish: StrictBool = Field(default_factory=bool, description="Whether it is on the wish list, seen or not.")
    stars: Annotated[Stars, Strict()] | None = Field(None, description="Makes the film watched. Null clears them.")
    viewings: list[Date] = Field(default_factory=list, max_length=MAX_VIEWINGS, description="Replaces them all.")
    review: Annotated[str, text(MAX_REVIEW_LENGTH)] = Field(
        default_factory=str, description="Changes the latest review, or writes the first. Empty deletes it."
    )
    spoiler: StrictBool = Field(default_factory=bool)
    tags: list[TagName] = Field(default_factory=list, max_length=MAX_TAGS, description="Replaces them all.")
    private: StrictBool = Field(default_factory=bool, description="Left out of a new mark, the member's default.")


class OwnReview(BaseModel):
    id: int
    text: str
    spoiler: bool
    private: bool
    viewing: datetime.date | None

    @classmethod
    def of(cls, review: Review) -> "OwnReview":
        return cls.model_validate(review, from_attributes=True)


class OwnMark(BaseModel):
    film: FilmBrief
    status: Mark.Status = Field(description="A film that is both seen and wished for is `watched`.")
    wish: bool
    stars: Stars | None
    date: datetime.date | None = Field(description="The latest viewing, or else the day on which it was marked.")
    viewings: list[datetime.date]
    review: str = Field(description="The text of the latest review.")
    spoiler: bool
    reviews: list[OwnReview] = Field(description="Oldest first.")
    tags: list[str]
    private: bool


def own_marks(request: TokenRequest, marks: list[Mark]) -> list[OwnMark]:
    prefetch_related_objects(marks, "tags", "viewings", "reviews")
    films = briefs_by_id(request, [mark.film_id for mark in marks])
    return [own_mark(mark, films[mark.film_id]) for mark in marks if mark.film_id in films]


def own_mark(mark: Mark, film: FilmBrief) -> OwnMark:
    reviews = list(map(OwnReview.of, reviews_of(mark)))
    return OwnMark(
        film=film,
        status=Mark.Status(mark.status),
        wish=mark.is_wished,
        stars=mark.score and mark.score / 2,
        date=mark.date,
        viewings=viewings_of(mark),
        review=reviews[-1].text if reviews else "",
        spoiler=reviews[-1].spoiler if reviews else False,
        reviews=reviews,
        tags=tags_of(mark),
        private=mark.private,
    )


def half_stars(stars: float | None) -> int | None:
    return None if stars is None else round(stars * 2)


def existing_mark(request: TokenRequest, film_id: int) -> Mark:
    if (mark := find_mark(request.user, *find_films(request, [film_id]))) is None:
        raise ApiError(Code.NOT_FOUND, _("You have not marked this film."))
    return mark


@router.get("/marks", response=replies(Page[OwnMark], 422), operation_id="list_marks", summary="My marks")
def list_marks(request: TokenRequest, asked: Query[MarkChoice]) -> Page[OwnMark]:
    chosen = Selection(half_stars(asked.stars), asked.genre, asked.decade, asked.tag, asked.private_only, asked.order)
    marks = History(request.user, request.user).select(asked.status, chosen)
    return asked.page(request, marks.values_list("pk", flat=True), lambda ids: own_marks(request, in_order(Mark, ids)))


@router.get("/marks/{film_id}", response=replies(OwnMark, 404, 422), operation_id="read_mark", summary="My mark")
def read_mark(request: TokenRequest, film_id: Path[Id]) -> OwnMark:
    return own_marks(request, [existing_mark(request, film_id)])[0]


@router.patch(
    "/marks/{film_id}",
    response=replies(OwnMark, *REFUSALS) | {201: OwnMark},
    operation_id="save_mark",
    summary="Make a mark, or change part of it",
)
def save_mark(request: TokenRequest, film_id: Path[Id], body: MarkChanges) -> Status[OwnMark]:
    """A new mark is watched, unless the body says otherwise. Stars alone log no viewing."""
    changes = body.model_dump(exclude_unset=True)
    if "stars" in changes:
        changes["score"] = half_stars(changes.pop("stars"))

    def store() -> Status[OwnMark]:
        [film] = find_films(request, [film_id])
        status = 200 if find_mark(request.user, film) else 201
        return Status(status, own_marks(request, [amend_mark(request.user, film, changes)])[0])

    with conflicts_refused():
        return with_locks([row(request.user, request.user.pk), row(Film, film_id)], store)


@router.delete(
    "/marks/{film_id}",
    response=no_content(403, 404, 422, 429),
    operation_id="delete_mark",
    summary="Delete a mark, with its reviews, viewings and tags",
)
def delete_mark(request: TokenRequest, film_id: Path[Id]) -> Status[None]:
    with conflicts_refused():
        remove_mark(request.user, existing_mark(request, film_id).film)
    return Status(204, None)
