"""Finding @names. Chinese has no spaces, so only the site's usernames can say where one ends."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from moviesite.accounts.models import Member
from moviesite.accounts.usernames import MAX_LENGTH, key_of
from moviesite.db.bulk import batches

T = TypeVar("T")

UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"  # kana, Han and Hangul
SPACED_LETTER = rf"[^\W{UNSPACED}]"
# After a Latin letter or a digit, it is the @ of an e-mail address.
AT_NAME = re.compile(rf"(?<!{SPACED_LETTER})[@＠](\w[\w.-]{{0,{MAX_LENGTH}}})")
WITHIN_A_WORD = re.compile(f"{SPACED_LETTER}{{2}}")


def possible_names(run: str) -> list[str]:
    """Longest first. `mei你好` may name `mei`, and `meiling` may not."""
    return [run[:end] for end in range(len(run), 0, -1) if not WITHIN_A_WORD.match(run, end - 1)]


def split_mentions(text: str, members: Mapping[str, T]) -> Iterator[tuple[str, T | None]]:
    """The text in pieces, each with what `members` holds for the username key that it names, if any."""
    done = 0
    for match in AT_NAME.finditer(text):
        if name := next((name for name in possible_names(match[1]) if key_of(name) in members), None):
            yield text[done : match.start()], None
            done = match.start(1) + len(name)
            yield text[match.start() : done], members[key_of(name)]
    yield text[done:], None


def members_named(texts: Iterable[str]) -> set[Member]:
    texts = list(texts)
    keys = {key_of(name) for text in texts for run in AT_NAME.findall(text) for name in possible_names(run)}
    members = {
        member.username_key: member
        for batch in batches(keys)
        for member in Member.objects.filter(username_key__in=batch, namesake_number=0)
    }
    return {member for text in texts for _piece, member in split_mentions(text, members) if member}
