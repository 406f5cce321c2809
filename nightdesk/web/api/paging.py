"""Lists, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field

T = TypeVar("T")


class Listing(BaseModel):
    next: str | None = Field(description="The path of the next page, if there is one.")


@dataclass
class WantedPage:
    request: Request
    limit: Annotated[int, Query(ge=1, le=200)] = 50
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0

    def cut(self, from_offset: Sequence[T]) -> tuple[list[T], str | None]:
        """The page and the path of the next one. Give it more than `limit` rows if there are more."""
        following = self.request.url.include_query_params(offset=self.offset + self.limit)
        has_more = len(from_offset) > self.limit
        return list(from_offset[: self.limit]), f"{following.path}?{following.query}" if has_more else None


Paged = Annotated[WantedPage, Depends()]
