import pytest

from moviesite.core.errors import InputError
from moviesite.files.tables import MAX_SEPARATORS, read_table
from tests.imports.files import workbook_parts, zipped

CELL = "<c><v>1</v></c>"


def read(content):
    return [row for _line, row in read_table(content, "films", {"title": ["title"]}).rows]


def workbook_ending_in(xml):
    parts, sheet = workbook_parts([["title"], ["Heat"]]), "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b"</sheetData>", f"{xml}</sheetData>".encode())
    return zipped(parts)


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (f'<row r="1048577">{CELL}</row>', "as far as A1048577"),
        (f'<row r="1048576"/><row>{CELL}</row>', "as far as A1048577"),
        (f'<row r="1000000">{CELL * 20}</row>', "as far as I1000000"),
        (f"<row spans='1:2' r = '1000000'>{'<c/>' * 26}{CELL}</row>", "as far as AA1000000"),
        (f'<row r="1000000"><c r="Z1000000"/>{CELL}</row>', "as far as AA1000000"),
        (f'<row><c s="{"0" * 300}" r="Z1000000"><v>1</v></c></row>', "as far as Z1000000"),
        (f'<row x="<" r="1048577">{CELL}</row>', "damaged"),
    ],
    ids=["far row", "next row", "many cells", "empty cells", "next cell", "long tag", "malformed"],
)
def test_a_far_cell_is_refused_however_its_place_is_given(xml, cause):
    with pytest.raises(InputError, match=cause):
        read(workbook_ending_in(xml))


def test_a_far_cell_that_is_only_formatted_does_not_count():
    assert read(workbook_ending_in('<row r="1048576"><c r="XFD1048576" s="0"/></row>')) == [["Heat"]]


@pytest.mark.parametrize("row", ["," * (MAX_SEPARATORS + 1), '"\n",' * (MAX_SEPARATORS + 1)], ids=["line", "lines"])
def test_a_row_of_countless_cells_is_refused(row):
    with pytest.raises(InputError, match="line 3: It has more than 100,000 separators"):
        read(f"title,year\nHeat,1995\n{row}\n".encode())


def test_separators_are_counted_row_by_row():
    assert len(read(b"title,year\n" + (b"Heat" + b"," * (MAX_SEPARATORS // 2) + b"\n") * 3)) == 3
