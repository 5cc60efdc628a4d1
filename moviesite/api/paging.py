from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest
from pydantic import BaseModel, Field

MAX_LIMIT = 100
MAX_OFFSET = 10_000_000

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The address of the next page, or null on the last.")


class Window(BaseModel):
    limit: int = Field(20, ge=1, le=MAX_LIMIT, description="The most items in the reply.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET, description="How many items to skip.")

    @property
    def reach(self) -> int:
        """One row past this page says whether there is another, without counting them all."""
        return self.offset + self.limit + 1

    def page(
        self, request: HttpRequest, rows: Sequence[Any] | QuerySet[Any], show: Callable[[list[Any]], Iterable[Item]]
    ) -> Page[Item]:
        found, query = list(rows[self.offset : self.reach]), request.GET.copy()
        query["offset"] = str(self.offset + self.limit)
        following = request.build_absolute_uri(f"?{query.urlencode()}") if len(found) > self.limit else None
        return Page(items=list(show(found[: self.limit])), next=following)
