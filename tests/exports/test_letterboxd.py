"""The file for Letterboxd fits its importer, and still imports here."""

import csv
import io
import zipfile

import pytest
from django.core.management import CommandError
from django.urls import reverse

from moviesite.catalog.models import Film
from moviesite.exports.letterboxd import for_letterboxd
from moviesite.imports.histories import read_history
from tests.imports.marks import add_mark

LONG_REVIEW = "雨" * 9000


def read_back(tmp_path, content):
    (tmp_path / "upload").write_bytes(content)
    history = read_history(tmp_path / "upload", "upload")
    assert not history.failed
    return [(row.film.names[0], row.mark.reviews[0].text) for row in history.rows]


def test_a_quote_follows_a_backslash(mei):
    add_mark(mei, Film.objects.create(title_en='The "Heat"'), review='Say "no"')

    assert for_letterboxd(mei).splitlines()[1] == r'"The \"Heat\"",,,,,,"false",,"","Say \"no\""'


@pytest.mark.parametrize("text", ['"a"', 'a", b', 'a",b', 'a"', '""', 'a","b', "a\\", 'a\\"', 'a\\", b', "a\\b"])
def test_quotes_and_backslashes_come_back(mei, tmp_path, text):
    add_mark(mei, Film.objects.create(title_en=text), review="Fine")
    assert read_back(tmp_path, for_letterboxd(mei).encode()) == [(text, "Fine")]

    mei.marks.all().delete()
    add_mark(mei, Film.objects.create(title_en="Heat"), review=text)
    assert read_back(tmp_path, for_letterboxd(mei).encode()) == [("Heat", text)]


@pytest.mark.parametrize("review", ['a"\nb', '"Good":\n- one,\n- two'])
def test_a_quote_before_a_line_break_comes_back(mei, tmp_path, review):
    add_mark(mei, Film.objects.create(title_en="Heat"), review=review)

    assert read_back(tmp_path, for_letterboxd(mei).encode()) == [("Heat", review)]


def test_an_earlier_export_with_doubled_quotes_still_imports(tmp_path):
    content = b'Title,imdbID,Review\r\n"Heat","","a\\"", b"\r\n"Up","","c\\"\r\n'

    assert read_back(tmp_path, content) == [("Heat", 'a\\", b'), ("Up", "c\\")]


def test_an_escaped_quote_uncovers_no_formula_in_a_spreadsheet(mei):
    add_mark(mei, Film.objects.create(title_en='a",=1+1,'), review='b",@SUM(A1)\n-1')

    rows = csv.reader(io.StringIO(for_letterboxd(mei), newline=""))

    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]


@pytest.fixture
def long_history(mei):
    titles = [f"Film {number}" for number in range(40)]
    for title in titles:
        add_mark(mei, Film.objects.create(title_en=title), review=LONG_REVIEW)
    return [(title, LONG_REVIEW) for title in titles]


def test_a_long_history_downloads_as_files_under_1_mb(mei_client, long_history, run, tmp_path):
    response = mei_client.get(reverse("export"), {"format": "letterboxd"})

    assert response["Content-Disposition"].endswith('-letterboxd.zip"')
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    assert [len(part) < 1_000_000 for part in parts] == [True, True]
    assert sorted(read_back(tmp_path, response.content)) == sorted(long_history)
    assert run("export_data", "--member", "mei", "--format", "letterboxd", "--part", "2").out.encode() == parts[1]


def test_the_command_says_how_many_parts_there_are(long_history, run, tmp_path):
    whole = run("export_data", "--member", "mei", "--format", "letterboxd")

    assert "--part, from 1 to 2" in whole.err
    assert len(read_back(tmp_path, whole.out.encode())) == len(long_history)
    with pytest.raises(CommandError, match="from 1 to 2"):
        run("export_data", "--member", "mei", "--format", "letterboxd", "--part", "3")
