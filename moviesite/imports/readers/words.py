"""Names, lists and privacy as people type them."""

import re

from django.utils.translation import gettext as _

from moviesite.catalog.genres import genre_names
from moviesite.catalog.names import MAX_NAME_LENGTH
from moviesite.core.errors import InputError
from moviesite.imports.readers.cells import plain
from moviesite.imports.rows import Name

MAX_NAMES = 30
NOT_PRIVATE = {"", "0", "n", "no", "false", "public", "否", "公开"}
LIST_SEPARATOR = re.compile(r"[|/,;、，]")


def read_name(cell: str) -> str:
    name = " ".join(cell.split())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(_("A name is longer than %(limit)d characters.") % {"limit": MAX_NAME_LENGTH})
    return name[1:-1].strip() if name.startswith("《") and name.endswith("》") else name


def read_list(cell: str) -> list[str]:
    parts = LIST_SEPARATOR.split(cell) if plain(cell) else []
    return list(dict.fromkeys(read_name(part) for part in parts if plain(part)))[:MAX_NAMES]


def read_genre(name: str) -> Name:
    english, chinese = genre_names(name)
    return Name(english, chinese) if chinese else Name.of(name)


def is_private(cell: str) -> bool:
    return plain(cell) not in NOT_PRIVATE
