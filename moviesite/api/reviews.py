"""The member's own reviews of a film, one by one. A mark lists them."""

from typing import Annotated

from django.utils.translation import gettext as _
from ninja import Path, Router, Status
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from moviesite.api.access import TokenRequest
from moviesite.api.errors import ApiError, Code, replies
from moviesite.api.fields import Id, text
from moviesite.api.marks import Date, OwnReview, existing_mark
from moviesite.api.writing import REFUSALS, all_or_nothing, created, no_content
from moviesite.ratings import writing
from moviesite.ratings.models import MAX_REVIEW_LENGTH, Mark, Review

router = Router(tags=["marks"])

Text = Annotated[str, text(MAX_REVIEW_LENGTH, min_length=1)]


class NewReview(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"text": "Better the second time."}]})

    text: Text
    spoiler: StrictBool = False
    viewing: Date | None = Field(None, description="One of the mark's viewings.")


class ReviewChanges(BaseModel):
    """A field that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    text: Text = Field(default_factory=str)
    spoiler: StrictBool = Field(default_factory=bool)
    viewing: Date | None = Field(None, description="One of the mark's viewings, or null for none.")


def existing_review(mark: Mark, review_id: int) -> Review:
    if (review := mark.reviews.filter(pk=review_id).first()) is None:
        raise ApiError(Code.NOT_FOUND, _("You have no such review of this film."))
    return review


@router.post(
    "/marks/{film_id}/reviews",
    response=created(OwnReview, *REFUSALS),
    operation_id="add_review",
    summary="Add a review to a mark",
)
def add_review(request: TokenRequest, film_id: Path[Id], body: NewReview) -> Status[OwnReview]:
    """It is as private as the mark."""
    with all_or_nothing():
        mark = existing_mark(request, film_id)
        review = writing.add_review(mark, writing.tidied(body.text), spoiler=body.spoiler, viewing=body.viewing)
    return Status(201, OwnReview.of(review))


@router.patch(
    "/marks/{film_id}/reviews/{review_id}",
    response=replies(OwnReview, *REFUSALS),
    operation_id="edit_review",
    summary="Change a review",
)
def edit_review(request: TokenRequest, film_id: Path[Id], review_id: Path[Id], body: ReviewChanges) -> OwnReview:
    changes = body.model_dump(exclude_unset=True)
    if "text" in changes:
        changes["text"] = writing.tidied(body.text)
    with all_or_nothing():
        mark = existing_mark(request, film_id)
        return OwnReview.of(writing.edit_review(mark, existing_review(mark, review_id), **changes))


@router.delete(
    "/marks/{film_id}/reviews/{review_id}",
    response=no_content(403, 404, 422, 429),
    operation_id="delete_review",
    summary="Delete a review",
)
def delete_review(request: TokenRequest, film_id: Path[Id], review_id: Path[Id]) -> Status[None]:
    with all_or_nothing():
        mark = existing_mark(request, film_id)
        writing.remove_review(mark, existing_review(mark, review_id))
    return Status(204, None)
