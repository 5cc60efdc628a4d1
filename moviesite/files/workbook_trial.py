"""A program that loads the workbook on its standard input, and exits with 0 unless that is too large.

A binary workbook cannot be measured without loading it, and the library ends its process when memory runs out.
"""

import io
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook

MAX_MEMORY_BYTES = 2**30


def fits(content: bytes, most_cells: int, most_characters: int) -> bool:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for title in workbook.sheet_names:
        with suppress(CalamineError):  # A damaged sheet is reported by whoever needs it.
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            if (last_row + 1) * (last_column + 1) > most_cells:
                return False
            if sum(len(cell) for row in sheet.to_python() for cell in row if isinstance(cell, str)) > most_characters:
                return False
    return True


if __name__ == "__main__":
    with suppress(ValueError, OSError):  # macOS may refuse, and the system's own limit may be lower.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    with suppress(CalamineError, OSError, ValueError):
        sys.exit(not fits(sys.stdin.buffer.read(), *map(int, sys.argv[1:])))
