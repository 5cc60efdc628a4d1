"""The Markdown that replies may use. Loading it is slow enough that commands should not."""

import re

from linkify_it import LinkifyIt  # type: ignore[import-untyped]
from markdown_it import MarkdownIt

from moviesite.conversation.mentions import UNSPACED

RULES = ["emphasis", "strikethrough", "backticks", "blockquote", "list", "link", "linkify", "newline", "escape"]
WEB_LINK = re.compile(r"https?://|/(?![/\\])", re.IGNORECASE)
CHINESE_TEXT = re.compile(rf"[{UNSPACED}\u3000-\u303f\uff00-\uffef“”…]")  # with its punctuation


class Links(LinkifyIt):  # type: ignore[misc]
    def test_schema_at(self, text: str, name: str, position: int) -> int:
        """Chinese follows a URL without a space, and would be taken for more of it."""
        end = found.start() if (found := CHINESE_TEXT.search(text, position)) else len(text)
        return int(super().test_schema_at(text[:end], name, position))


class Markdown(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("zero", {"breaks": True, "linkify": True})
        self.enable(RULES)
        self.linkify = Links(options={"fuzzy_link": False, "fuzzy_email": False})

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return bool(WEB_LINK.match(url))
