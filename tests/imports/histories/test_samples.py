import csv
import io

import pytest

from moviesite.core.errors import InputError
from moviesite.files.tables import text_lines
from moviesite.imports.histories import read_history
from tests.imports.files import workbook_parts, zipped
from tests.imports.histories.samples import READ, REFUSED, expected, result, sample, unzipped

CSV = [name for name in READ if name.endswith(".csv")]
ZIPS = [name for name in READ if name.endswith(".zip")]


def rows_of(name):
    lines = text_lines(io.BytesIO(sample(name)), name)
    return list(csv.reader(lines, delimiter=";" if "semicolon" in name else ","))


@pytest.mark.parametrize("name", READ)
def test_a_sample_reads_as_expected(read, name):
    assert result(read(sample(name), name)) == expected(name)


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_a_sample_that_is_no_history_is_refused_with_the_cause(read, name, cause):
    with pytest.raises(InputError, match=cause):
        read(sample(name), "upload.csv")


@pytest.mark.parametrize("name", CSV)
@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "utf_8_sig"), ("\t", "utf_16")])
def test_a_sample_saved_again_by_a_spreadsheet_reads_the_same(read, name, delimiter, encoding):
    rows, text = rows_of(name), io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(row + [""] * (len(rows[0]) + 1 - len(row)) for row in rows)

    assert result(read(text.getvalue().encode(encoding), name)) == expected(name)


@pytest.mark.parametrize("name", CSV)
def test_a_sample_saved_as_a_workbook_reads_the_same(read, name):
    rows = [[int(cell) if cell.isdecimal() else cell for cell in row] for row in rows_of(name)]

    assert result(read(zipped(workbook_parts(rows)), name.replace(".csv", ".xlsx"))) == expected(name)


@pytest.mark.parametrize("name", [*CSV, "douban-doufen.xlsx"])
def test_a_sample_inside_a_zip_reads_the_same(read, name):
    assert result(read(zipped({f"Downloads/{name}": sample(name)}), "films.zip")) == expected(name)


@pytest.mark.parametrize("name", ZIPS)
@pytest.mark.parametrize("separator", ["/", "\\"])
def test_an_export_that_was_unzipped_and_zipped_again_reads_the_same(read, name, separator):
    files = {f"My watchlist/Export/{path}": content for path, content in reversed(unzipped(name).items())}
    files |= {f"__MACOSX/{path}": b"\0\5\26\7" for path in files} | {"My watchlist/.DS_Store": b"\0"}

    history = read(zipped({path.replace("/", separator): content for path, content in files.items()}), "Archive.zip")

    assert result(history) == expected(name)


@pytest.mark.parametrize("name", ZIPS)
def test_an_unzipped_folder_reads_the_same(tmp_path, name):
    for path, content in unzipped(name).items():
        (tmp_path / "export" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "export" / path).write_bytes(content)

    assert result(read_history(tmp_path, "export")) == expected(name)
