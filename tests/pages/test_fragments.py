import pytest
from django.template import Context, Template, TemplateSyntaxError
from django.utils import translation
from django.utils.safestring import mark_safe

from moviesite.catalog.models import Film
from moviesite.pages.templatetags import fragments


def fragment(content):
    template = Template("{% load fragments i18n %}{% kept given=value %}" + content + "{% endkept %}")
    return lambda value, **others: template.render(Context({"value": value, **others}))


def test_a_fragment_is_drawn_once_for_each_value_and_only_so_many_are_kept(monkeypatch):
    monkeypatch.setattr(fragments, "MOST_KEPT", 2)
    draw, drawn = fragment("{{ given.read }}"), []

    class Watched(int):
        def read(self):
            drawn.append(self)
            return "x" * self

    assert [draw(Watched(size)) for size in (1, 2, 1, 3, 1)] == ["x", "xx", "x", "xxx", "x"]
    assert drawn == [1, 2, 3, 1]


def test_a_fragment_sees_only_what_it_is_given():
    assert fragment("{{ given }}{{ user }}")(1, user="mei") == "1"


def test_a_fragment_follows_the_language_and_a_models_fields():
    draw, film = fragment("{{ given }}"), Film(pk=1, title_en="Hero", title_zh="英雄")
    assert draw(film) == "Hero"
    with translation.override("zh-hans"):
        assert draw(film) == "英雄"
    film.year = 2002
    assert draw(film) == "Hero (2002)"


def test_text_stays_text_after_the_same_was_drawn_as_markup():
    draw = fragment("{{ given }}")
    assert [draw(mark_safe("<b>")), draw("<b>")] == ["<b>", "&lt;b&gt;"]


def test_a_value_without_a_name_is_refused():
    with pytest.raises(TemplateSyntaxError, match="'film'"):
        Template("{% load fragments %}{% kept film %}{% endkept %}")
