"""Kinds of value that several operations accept."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR
from recommender.engine.data import MAX_STARS, MIN_STARS

# A parameter may be left out, but a query string has no way to say null.
Absent = SkipJsonSchema[None]

Id = Annotated[int, Field(ge=1, le=2**53 - 1)]
Decade = Annotated[int, Field(ge=FIRST_YEAR, le=LAST_YEAR, description="Its first year, such as 1990.")]
Stars = Annotated[float, Field(ge=MIN_STARS, le=MAX_STARS, multiple_of=0.5)]
InLibrary = Annotated[bool, Field(description="Only films in the club's library, which is empty without a token.")]


def text(longest: int, **options: Any) -> Any:
    """PostgreSQL cannot hold a NUL character."""
    return Field(max_length=longest, pattern=r"^[^\x00]*$", **options)


def written_number(value: Any) -> Any:
    """For a body. A strict integer would refuse 8.0, which JSON Schema counts as one."""
    if isinstance(value, str | bool):
        raise ValueError("write a number")
    return value


WrittenId = Annotated[Id, BeforeValidator(written_number)]
