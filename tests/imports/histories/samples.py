"""The sample histories, and what a reader makes of a file in the terms of their expected.json."""

import io
import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path

from moviesite.imports.histories.reading import combined
from tests.imports.files import workbook_parts, zipped
from tests.imports.marks import latest_text

SAMPLES = Path(__file__).parents[1] / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
READ = [name for name, result in EXPECTED.items() if "marks" in result]
REFUSED = {"db-book-20240315.csv": "books", "letterboxd-list.csv": "a Letterboxd list", "sheet-no-scale.csv": "scale"}
SERIES_IN = {
    **dict.fromkeys(["douban-doufen.xlsx", "db-movie-20240315.csv", "trakt-export.zip", "neodb-export.zip"], 1),
    **dict.fromkeys(["imdb-watchlist.csv", "imdb-2018-cp1252.csv", "imdb-pre2018.csv"], 1),
    **dict.fromkeys(["5f0c2a9e-7b1d-4c36-9a52-0d8e6b41f7aa.csv", "imdb-german.csv"], 2),
}
KEYS = ["title", "year", "imdb_id", "douban_id", "status", "rating", "date", "private"]


def sample(name):
    return (SAMPLES / name).read_bytes()


def unzipped(name):
    with zipfile.ZipFile(io.BytesIO(sample(name))) as archive:
        return {entry: archive.read(entry) for entry in archive.namelist()}


def workbook(sheets):
    parts = workbook_parts([])
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    link = re.search(rb"<Relationship .*/>", parts[links])[0]
    for at, (title, rows) in enumerate(sheets.items(), 2):
        parts[f"xl/worksheets/sheet{at}.xml"] = workbook_parts(rows)["xl/worksheets/sheet1.xml"]
        parts[book] = parts[book].replace(b"</sheets>", f'<sheet name="{title}" r:id="a{at}"/></sheets>'.encode())
        parts[links] = parts[links].replace(
            link, link + link.replace(b'"a"', b'"a%d"' % at).replace(b"1.xml", b"%d.xml" % at)
        )
    return zipped(parts)


def comparable(marks):
    full = [
        {key: mark[key] for key in KEYS} | {"comment": mark.get("comment") or "", "tags": sorted(mark.get("tags", []))}
        for mark in marks
    ]
    return sorted(full, key=lambda mark: (mark["title"], mark["date"] or ""))


def expected(name):
    return comparable(EXPECTED[name]["marks"]), EXPECTED[name]["skipped"], EXPECTED[name]["failed"]


def expected_in_site(name):
    """How many titles a sample adds, skips and fails, given that its series are kept."""
    marks, skipped, failed = expected(name)
    series = SERIES_IN.get(name, 0)
    return len(marks) + series, skipped - series, failed


def result(history):
    """expected.json lists films only, and counts series with the skipped rows."""
    repeats, series = defaultdict(list), [row for row in history.rows if row.film.kind == "series"]
    for row in (row for row in history.rows if row not in series):
        repeats[row.film.ids or row.film].append(row)
    marks = [
        {
            "title": "".join(row.film.names[:1]),
            "year": row.film.year,
            "imdb_id": dict(row.film.ids).get("imdb"),
            "douban_id": dict(row.film.ids).get("douban"),
            "status": row.mark.status,
            "rating": row.mark.score and row.mark.score / 2,
            "date": row.mark.date and row.mark.date.isoformat(),
            "private": bool(row.mark.private),
            "comment": latest_text(row.mark),
            "tags": row.mark.tags,
        }
        for row in map(combined, repeats.values())
    ]
    return comparable(marks), len(history.skipped) + len(series), len(history.failed)
