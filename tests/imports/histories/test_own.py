import csv
import datetime
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moviesite.core.errors import InputError
from moviesite.imports.readers.cells import DateOrder
from moviesite.imports.rows import FilmRow, Name
from tests.imports.files import workbook_parts, zipped
from tests.imports.marks import latest_text

# Members keep such files for years, so these are never written again.
JSON, CSV = ((Path(__file__).parents[1] / f"exports/version-1.{kind}").read_bytes() for kind in ("json", "csv"))
seeded = settings(max_examples=150, derandomize=True, database=None, suppress_health_check=list(HealthCheck))


def marks_in(history):
    assert not history.failed
    return [row[1:] for row in history.rows]


def csv_rows():
    return list(csv.reader(io.StringIO(CSV.decode("utf-8-sig"))))


def csv_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def with_mark(**changes):
    document = json.loads(JSON)
    document["marks"][1] |= changes
    return json.dumps(document)


@pytest.mark.parametrize("content", [JSON, CSV], ids=["json", "csv"])
def test_a_file_of_version_1_opens(read, content):
    seen, mood, wished = read(content).rows

    assert mood.film == FilmRow(
        Name("In the Mood for Love", "花样年华"),
        2000,
        (("imdb", "tt0118694"), ("douban", "1291557"), ("tmdb", "843")),
        "花樣年華",
        ("Fa yeung nin wa",),
    )
    assert (mood.mark.score, mood.mark.moment, latest_text(mood.mark), mood.mark.reviews[0].spoiler) == (
        9,
        1_678_788_000,
        '=楼梯，雨。\n"Noodles"',
        True,
    )
    assert (mood.mark.tags, mood.mark.private) == (("重看", "Paris, Texas"), False)
    assert mood.mark.viewings == (datetime.date(2001, 3, 4), datetime.date(2023, 3, 14))
    assert (seen.mark.score, seen.mark.date, seen.mark.moment, seen.mark.private) == (4, None, None, True)
    assert (wished.mark.status, wished.mark.date, wished.mark.viewings) == ("wish", datetime.date(2024, 1, 2), ())
    assert seen.film.names == wished.film.names
    assert seen.film != wished.film


def test_a_list_of_version_1_names_the_right_one_of_two_namesakes(read):
    history = read(JSON)

    (rain,) = history.lists
    assert (rain.name, rain.description, rain.private) == ("雨天", "For wet days", False)
    assert [(entry.film.names, entry.note) for entry in rain.films] == [(["2046"], "Second half"), (["Emma"], "")]
    assert rain.films[1].film == history.rows[2].film


@pytest.mark.parametrize(
    "content", [JSON.replace(b'"version": 1', b'"version": 3'), CSV.replace(b",1\r\n", b",3\r\n")], ids=["json", "csv"]
)
def test_a_newer_version_is_refused(read, content):
    with pytest.raises(InputError, match="export format 3, and this site reads up to 2"):
        read(content)


def test_keys_and_sources_that_a_later_site_adds_are_ignored(read):
    ids = json.loads(JSON)["marks"][1]["ids"] | {"cinemascope": ["7"]}

    assert marks_in(read(with_mark(cinema={"seat": 7}, ids=ids))) == marks_in(read(JSON))


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "gb18030"), (";", "utf_8_sig"), ("\t", "utf_16")])
def test_the_csv_saved_again_by_a_spreadsheet_reads_the_same(read, delimiter, encoding):
    changes = {"true": "TRUE", "false": "FALSE", "4.5": "4,5", "2023-03-14": "3/14/2023", "2024-01-02": "1/2/2024"}
    rows = [[changes.get(cell, cell) for cell in row] for row in csv_rows()]

    assert marks_in(read(csv_text(rows, delimiter=delimiter).encode(encoding))) == marks_in(read(CSV))


def test_the_csv_saved_as_a_workbook_reads_the_same(read):
    rows = [[int(cell) if cell.isdecimal() else cell for cell in row] for row in csv_rows()]

    assert marks_in(read(zipped(workbook_parts(rows)), "mei.xlsx")) == marks_in(read(CSV))


def test_a_date_that_a_spreadsheet_made_ambiguous_is_asked_about(read):
    header, _seen, _mood, wished = csv_rows()
    wished[header.index("date")] = "1/2/2024"
    text = csv_text([header, wished])

    with pytest.raises(InputError, match="reads both ways"):
        read(text)
    assert read(text, dates=DateOrder.MONTH_FIRST).rows[0].mark.date == datetime.date(2024, 1, 2)


def test_a_backslash_before_a_quote_is_no_escape(read):
    header, seen, *_ = csv_rows()
    seen[header.index("comment")] = review = 'a\\", b\\'

    assert latest_text(read(csv_text([header, seen])).rows[0].mark) == review


def test_an_id_corrected_by_hand_is_the_one_that_counts(read):
    film = read(with_mark(imdb_id="https://www.imdb.com/title/tt0212712/")).rows[1].film

    assert film.ids == (("imdb", "tt0212712"), ("douban", "1291557"), ("tmdb", "843"))


def test_a_script_may_write_only_the_main_keys(read):
    (row,) = read('{"marks": [{"title": "一一", "year": 2000, "rating": 5, "date": "2020-01-02"}]}').rows

    assert (row.film.title, row.mark.status, row.mark.score, row.mark.viewings) == (
        Name("", "一一"),
        "watched",
        10,
        (row.mark.date,),
    )


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"rating": 9}, "off the scale"), ({"status": "lost"}, "status"), ({"tags": "noir"}, "tags")],
)
def test_a_damaged_mark_fails_and_the_rest_are_read(read, changes, reason):
    history = read(with_mark(**changes))

    assert [(row.place.line, row.title) for row in history.failed] == [(2, "In the Mood for Love")]
    assert reason in history.failed[0].reason
    assert len(history.rows) == 2


@pytest.mark.parametrize("content", [JSON[:900], CSV[: CSV.index(b',"true"')]], ids=["json", "csv"])
def test_a_file_that_is_cut_off_is_refused(read, content):
    with pytest.raises(InputError, match="cut off"):
        read(content)


def test_text_that_no_database_stores_is_dropped(read):
    assert latest_text(read(with_mark(comment="a\x00b\ud800")).rows[1].mark) == "ab"


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text('19-:T/,"\n\x00a'),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["imdb", "title"]), inner),
    max_leaves=3,
)


@seeded
@given(st.data(), values)
def test_no_value_anywhere_in_the_json_causes_anything_but_a_clear_error(read, data, value):
    document = json.loads(JSON)
    parent = data.draw(st.sampled_from([document, document["marks"][1], *document["lists"]]))
    parent[data.draw(st.sampled_from(list(parent)))] = value

    with suppress(InputError):
        assert all(row.film.names or row.film.ids for row in read(json.dumps(document)).rows)


@seeded
@given(st.integers(0, len(CSV)), st.integers(0, 8), st.text('"\\,;:\r\n\x009', max_size=3))
def test_no_damage_to_the_csv_causes_anything_but_a_clear_error(read, at, length, junk):
    with suppress(InputError):
        assert all(row.film.names or row.film.ids for row in read(CSV[:at] + junk.encode() + CSV[at + length :]).rows)
