"""The text of each kind of export."""

import json
from typing import Any

from moviesite.accounts.models import Member
from moviesite.imports.exporting.records import everything

encode = json.JSONEncoder(ensure_ascii=False).encode


def as_json(member: Member) -> str:
    parts = (f"{encode(key)}: {one_record_a_line(value)}" for key, value in everything(member).items())
    return "{\n" + ",\n".join(parts) + "\n}\n"


def one_record_a_line(value: Any) -> str:
    """Easier to search than `indent` makes it, and several times as quick."""
    if value and isinstance(value, list):
        return "[\n  " + ",\n  ".join(map(encode, value)) + "\n]"
    return encode(value)
