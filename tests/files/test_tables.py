import io
import zipfile

import pytest

from moviesite.core.errors import InputError
from moviesite.files import tables
from moviesite.files.tables import read_file, read_table

HEADERS = {"title": ["title", "片名"], "year": ["year"]}
FILMS = [{"title": "Léon", "year": "1994"}, {"title": "Good Bye, Lenin!", "year": "2003"}]


def read(content):
    table = read_table(content.encode() if isinstance(content, str) else content, "films.csv", HEADERS)
    return list(table.read_each(dict))


@pytest.mark.parametrize(
    "text",
    [
        'title,year\nLéon,1994\n"Good Bye, Lenin!",2003',
        'title,year\r\nLéon,1994\r"Good Bye, Lenin!",2003\r\n\r\n',
        "sep=;\nMy films;\n;\n Title ;YEAR (release)\n Léon ;1994\n;\nGood Bye, Lenin!;2003\n",
        "year\tseen\t片名\n1994\tyes\tLéon\n2003\t\tGood Bye, Lenin!\n",
        'title, year,\nLéon, 1994,\ntitle, year,\n"Good Bye, Lenin!", "2003",\n',
        '```csv\ntitle,year\nLéon,1994\n"Good Bye, Lenin!",2003\n```\n',
        'title,year\nLe\u0301on\x00,1994\n"\x1b[32mGood Bye, Lenin!\x1b[0m",2003\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_typed(text):
    assert read(text) == FILMS


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "cp1252"])
def test_accents_survive_each_encoding(encoding):
    rows = read("title,year\nLéon,1994\nAmélie,2001\n".encode(encoding))

    assert [row["title"] for row in rows] == ["Léon", "Amélie"]


@pytest.mark.parametrize("encoding", ["utf_8", "utf_16", "gb18030"])
def test_chinese_survives_each_encoding(encoding):
    rows = read("片名,year\n花样年华,2000\n重庆森林,1994\n".encode(encoding))

    assert [row["title"] for row in rows] == ["花样年华", "重庆森林"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (b"Heat,1995\n", "no header row"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text table"),
        (b"PK\x03\x04 cut off", "not a workbook"),
        (b'title,year\nHeat,1995\n"Good Bye,\n\n', "line 3: The quotation marks"),
        (b'title,year\n"Two\nlines",1995\nGood Bye, Lenin!,2003\n', "line 4: It has more cells"),
    ],
)
def test_a_file_that_is_no_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_an_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TEXT_BYTES", 2**20)
    (tmp_path / "big.csv").write_bytes(b"a" * (2**20 + 1))

    with pytest.raises(InputError, match="larger than 1 MB"):
        read_file(tmp_path / "big.csv")


def test_a_workbook_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_UNPACKED_WORKBOOK_BYTES", 2**20)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("xl/worksheets/sheet1.xml", " " * (2**20 + 1))

    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        read(content.getvalue())
