import csv
import io
import json

import pytest
from django.core.management.base import OutputWrapper
from hypothesis import given, settings
from hypothesis import strategies as st

from moviesite.files import output
from moviesite.files.output import guarded, unguarded, write_rows


def written(rows, kind):
    out = io.StringIO()
    assert write_rows(OutputWrapper(out), ["title", "stars"], iter(rows), kind) == len(rows)
    return out.getvalue()


def csv_cells(rows):
    return list(csv.reader(io.StringIO(written(rows, "csv"), newline="")))[1:]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\n=1"])
def test_csv_never_starts_a_cell_with_a_formula(text):
    assert csv_cells([(text, 4)]) == [[f"'{text}", "4"]]


def test_a_carriage_return_cannot_start_a_new_csv_row():
    assert csv_cells([("Heat\r=1+1", 4)]) == [["Heat\n=1+1", "4"]]


def test_csv_keeps_numbers_whole_and_text_as_it_is():
    assert csv_cells([('花样年华, "2000"', -1 / 3), ("007", None)]) == [['花样年华, "2000"', repr(-1 / 3)], ["007", ""]]


@pytest.mark.parametrize("rows", [[], [("=1", 1 / 3)], [("一一", None), ("Heat", 4.5)]])
def test_json_is_a_list_of_objects(rows):
    assert json.loads(written(rows, "json")) == [{"title": title, "stars": stars} for title, stars in rows]


def test_a_table_shows_markup_as_text_and_sends_the_terminal_no_codes():
    assert written([("[bold]REC\x1b[2J", 1 / 3)], "table").splitlines()[1].split() == ["[bold]REC", "[2J", "0.333"]


@settings(derandomize=True, database=None)
@given(st.text("'=-@ \t\r\n\u3000＋a"))
def test_the_guard_against_formulas_comes_off_exactly(text):
    assert not guarded(text).lstrip().startswith(tuple("=-@＋"))
    assert unguarded(guarded(text)) == text


def test_a_title_that_starts_with_an_apostrophe_is_left_alone():
    assert guarded("'71") == unguarded("'71") == "'71"


@pytest.mark.parametrize("is_terminal", [False, True])
def test_columns_line_up_under_wide_characters(is_terminal):
    out = io.StringIO()
    out.isatty = lambda: is_terminal
    write_rows(OutputWrapper(out), ["title", "stars"], [("花样年华", 5), ("Up", 4)], "table")
    assert out.getvalue().splitlines()[1:] == ["花样年华  5", "Up        4"]


def test_rows_written_in_several_batches_make_one_document(monkeypatch):
    monkeypatch.setattr(output, "ROWS_PER_WRITE", 2)
    rows = [(f"Part {number}", number) for number in range(5)]
    assert [tuple(entry.values()) for entry in json.loads(written(rows, "json"))] == rows
    assert csv_cells(rows) == [[title, str(stars)] for title, stars in rows]
