"""The sample histories, and what a reader makes of a file in the terms of their expected.json."""

import io
import json
import zipfile
from collections import defaultdict
from pathlib import Path

from moviesite.imports.histories.reading import combined

SAMPLES = Path(__file__).parents[1] / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
READ = [name for name, result in EXPECTED.items() if "marks" in result]
REFUSED = {"db-book-20240315.csv": "books", "letterboxd-list.csv": "a Letterboxd list", "sheet-no-scale.csv": "scale"}
KEYS = ["title", "year", "imdb_id", "douban_id", "status", "rating", "date", "private"]


def sample(name):
    return (SAMPLES / name).read_bytes()


def unzipped(name):
    with zipfile.ZipFile(io.BytesIO(sample(name))) as archive:
        return {entry: archive.read(entry) for entry in archive.namelist()}


def comparable(marks):
    full = [
        {key: mark[key] for key in KEYS} | {"comment": mark.get("comment") or "", "tags": sorted(mark.get("tags", []))}
        for mark in marks
    ]
    return sorted(full, key=lambda mark: (mark["title"], mark["date"] or ""))


def expected(name):
    return comparable(EXPECTED[name]["marks"]), EXPECTED[name]["skipped"], EXPECTED[name]["failed"]


def result(history):
    repeats = defaultdict(list)
    for row in history.rows:
        repeats[row.film.ids or row.film].append(row)
    marks = [
        {
            "title": "".join(row.film.names[:1]),
            "year": row.film.year,
            "imdb_id": dict(row.film.ids).get("imdb"),
            "douban_id": dict(row.film.ids).get("douban"),
            "status": row.status,
            "rating": row.score and row.score / 2,
            "date": row.date and row.date.isoformat(),
            "private": bool(row.private),
            "comment": row.review,
            "tags": row.tags,
        }
        for row in map(combined, repeats.values())
    ]
    return comparable(marks), len(history.skipped), len(history.failed)
