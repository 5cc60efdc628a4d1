import datetime

import pytest

from moviesite.catalog.ids import douban_id, imdb_id
from moviesite.core.errors import InputError
from moviesite.imports.readers.cells import read_date, read_score, read_year, stated_scale


@pytest.mark.parametrize(
    ("cell", "scale", "score"),
    [
        *(("4,5", 5, 9), ("４.５", 5, 9), ("4.5E+00", 5, 9), ("7.5", 10, 8), ("7.4", 10, 7), ("8分", 10, 8)),
        *(("8/10", 5, 8), ("★★★☆☆", 10, 6), ("★★★½", None, 7), ("4 stars", 10, 8), ("n/a", None, None)),
    ],
)
def test_a_rating_becomes_half_stars(cell, scale, score):
    assert read_score(cell, scale) == score


@pytest.mark.parametrize("cell", ["great", "0.1", "5.1", "-1", "11/10", "★★★★★★", "inf", "#DIV/0!"])
def test_an_unreadable_rating_is_quoted(cell):
    with pytest.raises(InputError, match=f"“{cell}”"):
        read_score(cell, 5)


@pytest.mark.parametrize(
    ("header", "scale"),
    [
        ("Rating (0.5-5)", 5),
        ("Score out of 10", 10),
        ("评分（满分10分）", 10),
        ("Rating (/100)", None),
        ("Stars", None),
    ],
)
def test_a_header_may_state_the_scale(header, scale):
    assert stated_scale(header) == scale


@pytest.mark.parametrize(
    "cell",
    [
        *("2023-02-14", "2023/2/14 23:59", "2023-02-14T23:30:00-08:00", "2023年2月14日", "20230214", "44971"),
        *("14.2.2023", "14/2/23", "2/14/2023", "14 Feb 2023", "February 14th, 2023"),
    ],
)
def test_a_date_is_the_day_as_written(cell):
    assert read_date(cell, None) == datetime.date(2023, 2, 14)


@pytest.mark.parametrize("cell", ["2023-12", "202312", "2023", "2023-02-30", "last spring"])
def test_what_is_not_a_whole_date_is_no_date(cell):
    assert read_date(cell, None) is None


@pytest.mark.parametrize("cell", ["2000", "2000年", "2000.0", "(2000)", "2000-09-29"])
def test_a_year_may_be_dressed_up(cell):
    assert read_year(cell) == 2000


@pytest.mark.parametrize("cell", ["tt0118694", "118694", "118694.0", "https://m.imdb.com/de/title/tt0118694/?ref_=x"])
def test_an_imdb_id_may_lose_its_zeros_or_sit_in_a_link(cell):
    assert imdb_id(cell) == "tt0118694"


@pytest.mark.parametrize("cell", ["8", "8.0", "10", "8/10", "100/100", "nm0939182"])
def test_a_rating_is_not_taken_for_an_id(cell):
    assert (imdb_id(cell), douban_id(cell)) == (None, None)
