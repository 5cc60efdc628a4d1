import random
from html.parser import HTMLParser

import pytest

from moviesite.accounts.models import Member
from moviesite.conversation.formatting import TAGS, as_html, excerpt, mentioned_in


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("谢谢@小明的推荐", {"小明"}),
        ("@小明明你看了吗", {"小明明"}),
        ("@小明@mei你好", {"小明", "mei"}),
        ("＠ＭＥＩ，你好", {"mei"}),
        ("Thanks, @Mei.", {"mei"}),
        ("@mei.lin and **@mei**", {"mei.lin", "mei"}),
        ("||@mei||", {"mei"}),
        ("@meiling @mei_x", set()),
        ("write to omar@mei.lin", set()),
        ("`@mei` https://example.org/@mei [@mei](https://example.org)", set()),
    ],
)
def test_a_mention_ends_where_a_username_does(db, text, names):
    for name in ("mei", "mei.lin", "小明", "小明明"):
        Member.objects.create_user(name)
    assert {member.username for member in mentioned_in(text)} == names


def test_a_mention_links_only_the_name_and_not_across_a_block(ming):
    assert ">@小明</a>的推荐" in as_html("谢谢@小明的推荐", [ming])
    assert as_html("谢谢@小明的推荐", [ming], {ming.pk}).strip() == "<p>谢谢@小明的推荐</p>"


def test_a_little_formatting_and_links():
    html = as_html("**Yes**\n*no* 看https://example.org/a?b=1&c=2，很好")
    assert "<strong>Yes</strong><br>" in html
    assert '<a href="https://example.org/a?b=1&amp;c=2" rel="nofollow ugc noopener noreferrer">' in html
    assert "</a>，很好" in html
    assert "/1292052/</a>很好看" in as_html("https://movie.douban.com/subject/1292052/很好看")


def test_typed_html_stays_text():
    assert as_html("<b>1 < 2</b> &amp;").strip() == "<p>&lt;b&gt;1 &lt; 2&lt;/b&gt; &amp;amp;</p>"


@pytest.mark.parametrize("text", ["So ||he dies||", "So ||he\n\n> dies||", "So ｜｜he dies｜｜", "So `||he dies"])
def test_a_spoiler_is_folded_and_in_no_excerpt(text):
    before, fold = as_html(text).split('<details class="spoiler">')
    assert "dies" not in before
    assert "dies" in fold.partition("</details>")[0]
    assert excerpt(text).replace("`", "").split() == ["So", "[Spoiler]"]


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


def test_no_text_gives_other_markup(mei):
    pieces = ["<script>", "<img src=x>", "![a](", "[a](", ")", "javascript:1", "data:text/html,", "https://example.org"]
    pieces += ["||", "**", "`", "\n", "> ", "- ", "1. ", "# ", '"', "'", " ", "@mei", "&#60;", "\\", "<", ">", "//x"]
    rng, seen = random.Random(0), set()
    for _ in range(400):
        for tag, attributes in Elements(as_html("".join(rng.choices(pieces, k=12)), [mei])).found:
            seen.add(tag)
            assert set(attributes) <= {"href", "rel", "class", "start"}
            assert (attributes.get("href") or "/members/").startswith(("https://", "/members/"))
    assert {"a", "details"} < seen <= TAGS | {"details", "summary"}
