"""A member's data as files to take away."""

from collections.abc import Callable
from typing import NamedTuple

from moviesite.accounts.models import Member
from moviesite.imports.exporting.files import as_json


class Format(NamedTuple):
    write: Callable[[Member], str]
    ending: str
    content_type: str


FORMATS = {
    "json": Format(as_json, ".json", "application/json"),
}
