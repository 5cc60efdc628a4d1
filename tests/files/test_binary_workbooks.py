import io
import struct
import zipfile

import pytest

from moviesite.core.errors import InputError
from moviesite.files.tables import read_sheets

LIMIT = 64 * 2**20


def xls(cells):
    """One sheet with a 7 in each (row, column), as BIFF8 records in a compound file."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def head(sheet_at):
        name = record(0x85, struct.pack("<IHBB", sheet_at, 0, 1, 0) + b"A")
        return record(0x809, struct.pack("<HH12x", 0x600, 5)) + name + record(0xA)

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBiii36xiQ", name, len(name), kind, 1, -1, -1, child, start, size)

    numbers = b"".join(record(0x203, struct.pack("<HHHd", *cell, 0, 7)) for cell in cells)
    stream = head(len(head(0))) + record(0x809, struct.pack("<HH12x", 0x600, 16)) + numbers + record(0xA)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9i", 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    chains = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return (
        header.ljust(512, b"\xff")
        + chains.ljust(512, b"\xff")
        + directory.ljust(512, b"\0")
        + stream.ljust(4096, b"\0")
    )


def xlsb(cells):
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    rows = b"".join(
        record(0, struct.pack("<I21x", row)) + record(5, struct.pack("<IId", column, 0, 7)) for row, column in cells
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        sheets = record(0x9C, bytes(8) + text("r1") + text("A")) + record(0x90)
        archive.writestr("xl/workbook.bin", sheets + record(0x84))
        link = '<Relationships><Relationship Id="r1" Target="worksheets/sheet1.bin"/></Relationships>'
        archive.writestr("xl/_rels/workbook.bin.rels", link)
        archive.writestr("xl/worksheets/sheet1.bin", record(0x94, bytes(16)) + record(0x91) + rows + record(0x92))
    return content.getvalue()


@pytest.mark.parametrize("workbook", [xls, xlsb])
def test_an_ordinary_one_is_read(workbook):
    assert list(read_sheets(workbook([(0, 0), (1, 1)]), "club", LIMIT)["A"]) == [(1, ["7", ""]), (2, ["", "7"])]


@pytest.mark.parametrize("workbook", [xls, xlsb])
@pytest.mark.parametrize("cells", [[(60_000, 200)], [(0, 0), (65_000, 255)]])
def test_one_with_a_far_cell_is_refused(workbook, cells):
    with pytest.raises(InputError, match="too many cells"):
        read_sheets(workbook(cells), "club", LIMIT)
