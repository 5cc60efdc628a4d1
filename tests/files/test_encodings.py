import io

import pytest

from moviesite.core.errors import InputError
from moviesite.files.encodings import DoubtfulEncodingError, Encoding
from moviesite.files.tables import read_table, text_lines

ENGLISH = "The Long Good Friday,1980\n" * 12_000


def read(content, encoding=None):
    return "".join(text_lines(io.BytesIO(content), "films.csv", encoding=encoding))


@pytest.mark.parametrize("above", ["", ENGLISH], ids=["alone", "under English"])
@pytest.mark.parametrize(
    ("titles", "codec"),
    [
        ("Heat", "ascii"),
        ("Léon", "utf-8"),
        ("Zoë Brûlé-Façade", "utf-8"),
        ("Léon", "cp1252"),
        ("La vita è bella", "cp1252"),
        ("Mission: Impossible – Fallout", "cp1252"),
        ("花样年华", "utf-16"),
        ("花样年华", "utf-16-le"),
        ("花样年华\n重庆森林\n霸王别姬", "gb18030"),
        ("花樣年華\n重慶森林\n霸王別姬", "big5"),
    ],
)
def test_the_encoding_is_found(titles, codec, above):
    text = f"title,year\n{above}{titles}\n"

    assert read(text.encode(codec)) == text


def test_a_doubtful_file_shows_its_titles_in_each_encoding():
    content = "title,year\nHeat,1995\n101忠狗,2000\n".encode("big5")

    with pytest.raises(DoubtfulEncodingError, match=r"films\.csv is in doubt") as raised:
        read(content)

    assert raised.value.readings[Encoding.BIG5] == ["101忠狗"]
    assert raised.value.readings[Encoding.GB18030] == ["101忠狗".encode("big5").decode("gb18030")]
    assert "101忠狗" in read(content, Encoding.BIG5)


def test_padding_does_not_make_a_file_binary():
    assert read(b"title\nHeat\n" + bytes(30)).startswith("title\nHeat\n")


def test_traditional_headings_are_found():
    content = "評分,電影\n5,花樣年華\n4,重慶森林\n".encode("big5")

    assert read_table(content, "films.csv", {"title": ["电影"], "rating": ["评分"]}).columns == {
        "title": 1,
        "rating": 0,
    }


def test_an_encoding_that_does_not_fit_is_named():
    with pytest.raises(InputError, match="is not text in utf-8"):
        read("title\nLéon\n".encode("cp1252"), Encoding.UTF_8)
