"""A file that is no history is refused with its cause, and a damaged one is read to valid rows or refused."""

import random
import re

import pytest

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR
from moviesite.core.errors import InputError
from moviesite.imports.histories import files
from moviesite.ratings.models import SCORES
from tests.imports.files import DATA_SETS, workbook_parts, zipped
from tests.imports.histories.samples import EXPECTED, READ, sample, unzipped
from tests.imports.marks import latest_text
from tests.imports.test_damaged_files import damaged, one_damaged

ROUNDS = 40
SHEET = "xl/worksheets/sheet1.xml"
WRONG_VALUES = [b"null", b"[]", b"{}", b"true", b"-1", b"1e999", b"NaN", b'"\\ud800\\u0000"', b"9" * 5000]


def workbook_with(rows, **parts):
    book = workbook_parts([["Title"], ["Heat"]])
    return zipped(book | {SHEET: book[SHEET].replace(b"</sheetData>", rows + b"</sheetData>")} | parts)


def ods_with(row_repeats, cell_repeats, value='office:value-type="string"><text:p>Heat</text:p></table:table-cell'):
    header = '<table:table-cell office:value-type="string"><text:p>Title</text:p></table:table-cell>'
    cells = f'<table:table-cell table:number-columns-repeated="{cell_repeats}" {value}>'
    rows = f"<table:table-row>{header}</table:table-row><table:table-row>{header.replace('Title', 'Ran')}"
    rows += f'</table:table-row><table:table-row table:number-rows-repeated="{row_repeats}">{cells}</table:table-row>'
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<m/>"}
    return zipped(parts | {"content.xml": f'<d><table:table table:name="a">{rows}</table:table></d>'})


BAD_FILES = {
    "empty": (b"", "is empty"),
    "only a byte-order mark": (b"\xef\xbb\xbf", "is empty"),
    "only a header": (b"Date,Name,Year,Letterboxd URI\n", "holds no films"),
    "cut inside a row": (sample("letterboxd-ratings.csv")[:-30], "cut off"),
    "cut inside quotes": (sample("db-movie-20240315.csv")[:-9], "cut off"),
    "cut zip": (sample("letterboxd-export.zip")[:-200], "cut off"),
    "cut workbook": (sample("douban-doufen.xlsx")[:-200], "cut off"),
    "cut JSON": (unzipped("trakt-export.zip")["ratings-movies.json"][:-20], "cut off"),
    "picture": (b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(2000), "not a text table"),
    "web page": (b"<!doctype html>\n<title>Sign in</title>\n", "not a film history"),
    "other JSON": (b'{"films": []}', "not a film history"),
    "other zip": (zipped({"holiday.jpg": b"\xff\xd8"}), "not a film history"),
    "data set": ((DATA_SETS / "ml-csv.zip").read_bytes(), "public data set"),
    "two exports": (zipped({"a/watched.csv": b"", "b/watched.csv": b""}), "one at a time"),
    "deep JSON": (b"[" * 200_000, "nested too deeply"),
    "far cell": (workbook_with(b'<row r="99999"><c r="XFD99999"><v>1</v></c></row>'), "XFD99999"),
    "one text in many cells": (
        workbook_with(
            b'<row><c t="s"><v>0</v></c></row>' * 3000,
            **{"xl/sharedStrings.xml": b"<sst><si><t>%s</t></si></sst>" % (b"a" * 30_000)},
        ),
        "unpacks to more than 64 MB",
    ),
    "repeated cells": (ods_with(100_000, 50), "unpacks to more than 64 MB"),
}


@pytest.mark.parametrize(("content", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, "upload")


def test_empty_cells_far_from_the_table_do_no_harm(read):
    assert len(read(workbook_with(b'<row r="99999"><c r="XFD99999" s="0"/></row>')).rows) == 1
    assert len(read(ods_with(1_000_000, 1024, "/")).rows) == 1


@pytest.mark.parametrize(
    ("limit", "name", "cause"),
    [
        ("MAX_ROWS", "imdb-german.csv", "too many rows"),
        ("MAX_ROWS", "trakt-export.zip", "too many rows"),
        ("MAX_ROWS", "letterboxd-export.zip", "too many rows"),
        ("MAX_ROWS", "douban-doufen.xlsx", "too many rows"),
        ("MAX_LINES", "imdb-german.csv", "too many rows"),
        ("MAX_VALUES", "imdb-german.csv", "too many rows"),
        ("MAX_VALUES", "trakt-export.zip", "too many rows"),
        ("MAX_FILE_BYTES", "imdb-german.csv", "is larger than"),
        ("MAX_FILE_BYTES", "neodb-export.zip", "is larger than"),
        ("MAX_UNPACKED_BYTES", "neodb-export.zip", "unpacks to more than"),
        ("MAX_UNPACKED_WORKBOOK_BYTES", "douban-doufen.xlsx", "unpacks to more than"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, name, cause):
    monkeypatch.setattr(files, limit, 4)

    with pytest.raises(InputError, match=cause):
        read(sample(name), name)


def assert_valid_or_refused(read, name, damage):
    for seed in range(ROUNDS):
        try:
            history = read(damage(random.Random(seed)), name)
        except InputError:
            continue
        assert history.rows or history.skipped or history.failed or history.lists, seed
        for row in history.rows:
            assert row.mark.score in ([None] if row.mark.status == "wish" else [None, *SCORES]), seed
            assert row.film.names or row.film.ids, seed
            assert FIRST_YEAR <= (row.film.year or FIRST_YEAR) <= LAST_YEAR, seed
            assert row.mark.status == "watched" or not row.mark.viewings, seed
            assert b"\0" not in "".join([*row.film.names, latest_text(row.mark), *row.mark.tags]).encode(), seed


@pytest.mark.parametrize("name", EXPECTED)
def test_a_damaged_sample(read, name):
    assert_valid_or_refused(read, name, lambda rng: damaged(sample(name), rng))


@pytest.mark.parametrize("name", [name for name in READ if not name.endswith(".csv")])
def test_a_sample_with_a_damaged_file_inside(read, name):
    parts = unzipped(name)

    assert_valid_or_refused(read, name, lambda rng: zipped(one_damaged(parts, rng)))


def test_json_with_values_of_the_wrong_type(read):
    parts = unzipped("trakt-export.zip")

    def mistyped(content, rng):
        return re.sub(
            rb'(?<=: )(?:"[^"]*"|[0-9]+|\{[^{}]*\})',
            lambda value: rng.choice(WRONG_VALUES) if rng.random() < 0.1 else value[0],
            content,
        )

    assert_valid_or_refused(read, "trakt.zip", lambda rng: zipped({n: mistyped(c, rng) for n, c in parts.items()}))
