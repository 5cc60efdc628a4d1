import pytest
from django.utils import translation

from moviesite.ratings.models import Mark
from moviesite.ratings.records import contents_of


@pytest.mark.parametrize(
    ("language", "words"),
    [("en", "your stars, 1 viewing and 1 tag"), ("zh-hans", "你的评分、1 次观看记录和 1 个标签")],
)
def test_a_marks_contents_are_listed_as_each_language_does(mei, film, language, words):
    mark = Mark.objects.create(member=mei, film=film, score=8)
    mark.viewings.create(date="2024-01-02")
    mark.tags.create(name="rain", key="rain")

    with translation.override(language):
        assert contents_of(mark) == words
