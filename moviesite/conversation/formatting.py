"""A reply's text as HTML: a little Markdown, links, @mentions and ||spoilers||."""

import re
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.conversation.mentions import members_named, split_mentions

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

SPOILER_BARS = re.compile(r"\|\||｜｜")
TAGS = {"p", "br", "em", "strong", "s", "code", "blockquote", "ul", "ol", "li", "a"}
EXCERPT_LENGTH = 120
REPLIES_CACHED = 500

rendering = threading.Lock()


@cache
def markdown() -> "MarkdownIt":
    from moviesite.conversation.markdown import Markdown  # commands start without it

    parser = Markdown()
    parser.add_render_rule("words", render_words)
    return parser


def render_words(renderer: Any, tokens: Sequence["Token"], at: int, options: Any, env: Any) -> str:
    return "".join(
        format_html('<a href="{}">{}</a>', url, piece) if url else escape(piece)
        for piece, url in split_mentions(tokens[at].content, env["urls"])
    )


def passages(text: str) -> Iterator[tuple[list["Token"], bool]]:
    """Each parsed, with whether it is a spoiler. The bars come before all else, so no formatting can undo a fold."""
    for number, passage in enumerate(SPOILER_BARS.split(text)):
        if passage.strip():
            yield markdown().parse(passage.strip()), number % 2 == 1


def words_in(blocks: list["Token"]) -> Iterator["Token"]:
    """Plain text outside links and code, which is where a mention counts."""
    for block in blocks:
        is_in_link = False
        for token in block.children or ():
            is_in_link = token.type == "link_open" or (is_in_link and token.type != "link_close")
            if token.type == "text" and not is_in_link:
                yield token


def mentioned_in(text: str) -> set[Member]:
    return members_named(token.content for blocks, _is_spoiler in passages(text) for token in words_in(blocks))


def as_html(text: str, mentioned: Iterable[Member] = (), blocked: Collection[int] = ()) -> SafeString:
    """Of the `mentioned`, those whom a block hides from the reader get no link."""
    urls = frozenset(
        (member.username_key, member.get_absolute_url() if member.is_active and member.pk not in blocked else "")
        for member in mentioned
    )
    with rendering:  # Threads that were asked for the same page would each do all of the work.
        return rendered(text, urls, get_language())


@lru_cache(REPLIES_CACHED)
def rendered(text: str, urls: frozenset[tuple[str, str]], language: str | None) -> SafeString:
    """The knottiest reply takes 20 ms, and a page holds 50. `language` is that of a spoiler's label."""
    import nh3

    env = {"urls": dict(urls)}
    parts = []
    for blocks, is_spoiler in passages(text):
        for token in words_in(blocks):
            token.type = "words"
        html = nh3.clean(
            markdown().renderer.render(blocks, markdown().options, env),
            tags=TAGS,
            attributes={"a": {"href"}, "ol": {"start"}, "*": set()},
            url_schemes={"http", "https"},
            link_rel="nofollow ugc noopener noreferrer",
        )
        parts.append(folded(mark_safe(html)) if is_spoiler else html)
    return mark_safe("".join(parts))


def folded(html: SafeString) -> SafeString:
    return format_html('<details class="spoiler"><summary>{}</summary>{}</details>', _("Spoiler"), html)


def excerpt(text: str, *, is_spoiler: bool = False) -> str:
    """One line of plain text, which gives no spoiler away."""
    hidden = f"[{_('Spoiler')}]"
    if is_spoiler:
        return hidden
    parts = (hidden if is_folded else " ".join(map(plain, blocks)) for blocks, is_folded in passages(text))
    return one_line(" ".join(parts))


def plain(block: "Token") -> str:
    return "".join(" " if token.tag == "br" else token.content for token in block.children or ())


def one_line(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(EXCERPT_LENGTH)
