"""However a file is damaged, it is read to valid values or refused with an InputError."""

import io
import random
from functools import partial

import pytest

from moviesite.core.errors import InputError
from moviesite.imports.readers.bundle import is_bundle, open_bundle
from moviesite.imports.readers.datasets import read_data_set
from moviesite.imports.readers.sheet import read_sheet
from moviesite.ratings.models import SCORES
from tests.imports.files import MARKS, files_of, workbook_parts, zipped

ROUNDS = 150
SCRAPS = [
    *(bytes([byte]) for byte in b',;\t"\n\r\0\xff|(-.0'),
    *(text.encode() for text in ("::", "9" * 30, "1e999", "nan", "²", "★", "&#0;", "\ufeff", " " * 500)),
]
WORKBOOK = workbook_parts([["member", "title", "rating/5"], ["mei", 2046, 4.5], ["mei", "一一", 5]])


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(content))
        scrap = rng.choice([b"", rng.choice(SCRAPS), rng.randbytes(1)])
        content = content[:at] + scrap + content[at + rng.choice([0, 1, 1, 1, 5, 40, len(content)]) :]
    return content


def one_damaged(files, rng):
    name = rng.choice(list(files))
    return files | {name: damaged(files[name], rng)}


def assert_valid_or_refused(scores_after_damage):
    refused = 0
    for seed in range(ROUNDS):
        try:
            assert set(scores_after_damage(random.Random(seed))) <= set(SCORES), seed
        except InputError:
            refused += 1
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize(
    "damage",
    [
        partial(damaged, MARKS.encode()),
        partial(damaged, MARKS.encode("utf_16")),
        partial(damaged, zipped(WORKBOOK)),
        lambda rng: zipped(one_damaged(WORKBOOK, rng)),
    ],
    ids=["csv", "utf-16", "workbook", "part of a workbook"],
)
def test_a_damaged_table(damage):
    def scores(rng):
        return [row.mark.score for row in read_sheet(damage(rng), "table").rows if row.mark and row.mark.score]

    assert_valid_or_refused(scores)


@pytest.mark.parametrize("name", ["ml-csv.zip", "ml-1m", "ml-100k", "movietweetings"])
def test_a_data_set_with_a_damaged_file(name):
    files = files_of(name)
    # Long enough to reach the reader's quick path.
    files = {file: text * 12 if file.startswith(("ratings", "u.data")) else text for file, text in files.items()}

    def scores(rng):
        bundle = {file: partial(io.BytesIO, content) for file, content in one_damaged(files, rng).items()}
        return read_data_set(bundle, name).scores.tolist()

    assert_valid_or_refused(scores)


def test_a_damaged_zip(tmp_path):
    path, content = tmp_path / "download", zipped(files_of("ml-csv.zip"))

    def scores(rng):
        path.write_bytes(damaged(content, rng))
        is_bundle(path)
        with open_bundle(path, path.name) as bundle:
            return read_data_set(bundle, path.name).scores.tolist()

    assert_valid_or_refused(scores)
