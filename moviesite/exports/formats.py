"""The kinds of export."""

from collections.abc import Callable
from typing import NamedTuple

from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.accounts.usernames import username_for
from moviesite.exports.files import as_csv, as_json, for_letterboxd
from moviesite.exports.layout import FORMAT


class Format(NamedTuple):
    write: Callable[[Member], str]
    ending: str
    content_type: str

    def file_name(self, member: Member) -> str:
        return f"{FORMAT}-{username_for(member.username)}-{timezone.localdate()}{self.ending}"


FORMATS = {
    "json": Format(as_json, ".json", "application/json"),
    "csv": Format(as_csv, ".csv", "text/csv; charset=utf-8"),
    "letterboxd": Format(for_letterboxd, "-letterboxd.csv", "text/csv; charset=utf-8"),
}
