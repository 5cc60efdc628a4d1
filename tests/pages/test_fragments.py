import re
from pathlib import Path

import pytest
from django.conf import settings
from django.template import Context, Template
from django.template.defaultfilters import floatformat
from django.urls import NoReverseMatch, reverse
from django.utils import translation
from django.utils.translation.template import templatize

from moviesite.pages.templatetags.fragments import environment, tenths

WORDS = re.compile(r'_\("(.*?)"\)')


@pytest.mark.parametrize(
    "path", sorted(Path(settings.ASSETS_DIR, "templates/fragments").iterdir()), ids=lambda p: p.name
)
def test_makemessages_finds_all_the_words_of_a_fragment(path):
    source = path.read_text()

    assert WORDS.findall(templatize(source)) == WORDS.findall(source)


def test_a_filter_of_a_constant_follows_the_language():
    stars = environment().from_string("{{ 6|stars }}")

    assert "3 stars" in stars.render()
    with translation.override("zh-hans"):
        assert "stars" not in stars.render().partition("aria-label")[2]


def test_tenths_round_as_django_rounds_them():
    numbers = [number / 40 for number in range(401)]

    assert list(map(tenths, numbers)) == [floatformat(number, 1) for number in numbers]


def test_a_part_that_is_rendered_once_follows_its_values_and_the_language_and_sees_nothing_else():
    page = Template('{% load i18n once %}{% once a=given %}{% translate "Home" %} {{ a }}{{ secret }}{% endonce %}')

    def render(language, given):
        with translation.override(language):
            return page.render(Context({"given": given, "secret": "mei"}))

    assert [render("en", "<"), render("en", "b"), render("zh-hans", "b")] == ["Home &lt;", "Home b", "首页 b"]


def test_remembered_urls_are_djangos():
    page = Template(
        "{% url 'member' name %} {% url 'film' 3 as film %}{{ film }} {% url 'nowhere' as none %}{{ none }}"
    )

    for name in ("mei", "小梅", "mei"):
        assert page.render(Context({"name": name})) == f"{reverse('member', args=[name])} /films/3/ "
    with pytest.raises(NoReverseMatch):
        Template("{% url 'nowhere' %}").render(Context())
