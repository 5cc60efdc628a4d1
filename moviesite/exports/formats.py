"""The kinds of export."""

import io
import zipfile
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import NamedTuple

from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.accounts.usernames import username_for
from moviesite.exports.files import as_csv, as_json, csv_pieces, json_pieces
from moviesite.exports.letterboxd import for_letterboxd, letterboxd_parts
from moviesite.imports.own_layout import FORMAT


class Download(NamedTuple):
    name: str
    content: bytes
    content_type: str


class Format(NamedTuple):
    write: Callable[[Member], str]
    ending: str
    content_type: str
    split: Callable[[Member], list[str]] | None = None  # for a site that limits the size of a file
    pieces: Callable[[Member], Iterable[str]] | None = None  # the same text as `write`, never held whole

    def parts(self, member: Member) -> list[str]:
        return self.split(member) if self.split else [self.write(member)]

    def download(self, member: Member) -> Download:
        """One file, or a ZIP of its numbered parts."""
        name = PurePath(f"{FORMAT}-{username_for(member.username)}-{timezone.localdate()}{self.ending}")
        if self.pieces:
            return Download(name.name, encoded(self.pieces(member)), self.content_type)
        parts = self.parts(member)
        if len(parts) == 1:
            return Download(name.name, parts[0].encode(), self.content_type)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for number, part in enumerate(parts, 1):
                archive.writestr(f"{name.stem}-{number:03}{name.suffix}", part)
        return Download(f"{name.stem}.zip", content.getvalue(), "application/zip")


def encoded(pieces: Iterable[str]) -> bytes:
    """One emoji makes Python keep a whole string at four bytes a character, so the pieces are joined as bytes."""
    content = io.BytesIO()
    content.writelines(piece.encode() for piece in pieces)
    return content.getvalue()


FORMATS = {
    "json": Format(as_json, ".json", "application/json", pieces=json_pieces),
    "csv": Format(as_csv, ".csv", "text/csv; charset=utf-8", pieces=csv_pieces),
    "letterboxd": Format(for_letterboxd, "-letterboxd.csv", "text/csv; charset=utf-8", letterboxd_parts),
}
