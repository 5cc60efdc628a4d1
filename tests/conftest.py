import csv
import gc
import io
import pickle
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import translation

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.imports.films import store_films
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.bulk import WATCHED, IncomingMark, store_marks
from recommender.engine.model import train
from recommender.services.training import precompute
from tests.fake_server import FakeServer, keep_to_loopback

PASSWORD = "a long enough password"
EXAMPLES = Path(__file__).parent.parent / "moviesite/demo"
DAY = 86_400
STARTED = int(time.time())

pytest_plugins = ["tests.tiers"]


def pytest_collection_finish():
    # Modules and collected tests last for the whole run, so the garbage collector need not scan them again and again.
    gc.freeze()


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path_factory):
    settings.DATA_DIR = tmp_path_factory.mktemp("data")
    settings.MEDIA_ROOT = settings.DATA_DIR / "uploads"
    yield
    translation.deactivate()


@pytest.fixture(autouse=True)
def _no_other_address(monkeypatch):
    keep_to_loopback(monkeypatch)


@pytest.fixture
def fake_server():
    with FakeServer() as server:
        yield server


@pytest.fixture
def mei(db):
    """Owns the marks."""
    return Member.objects.create_user("mei", password=PASSWORD)


@pytest.fixture
def omar(db):
    """Another member. A bare `client` is a visitor."""
    return Member.objects.create_user("omar", password=PASSWORD)


@pytest.fixture
def mei_client(mei):
    return signed_in(mei)


@pytest.fixture
def omar_client(omar):
    return signed_in(omar)


def signed_in(member):
    client = Client()
    client.force_login(member)
    return client


@pytest.fixture
def film(db):
    return Film.objects.create(
        title_en="In the Mood for Love", title_zh="花样年华", original_title="花樣年華", year=2000
    )


@pytest.fixture
def run(db):
    """Run a command, and return its standard output as `out`, its standard error as `err`, and CSV as `rows`."""

    def run_command(*arguments):
        out, err = io.StringIO(), io.StringIO()
        call_command(*map(str, arguments), stdout=out, stderr=err)
        rows = list(csv.DictReader(io.StringIO(out.getvalue())))
        return SimpleNamespace(out=out.getvalue(), err=err.getvalue(), rows=rows)

    return run_command


@pytest.fixture(scope="session")
def train_once():
    """`train`, which remembers its model for the same marks and films. A model holds no database ids."""
    models = {}

    def remembered(data, **options):
        key = pickle.dumps((data.marks, data.member_count, data.facts))
        if key not in models:
            models[key] = train(data, **options)
        return models[key]

    return remembered


@pytest.fixture
def club(db, train_once):
    """A trained site of two tastes: 12 `crime_fans` love 20 `crime` films, and 12 `cartoon_fans` the `cartoons`.

    Only the training is shared. Each test has its own rows and its own saved model, and may change them or train again.
    """
    rng, now = np.random.default_rng(0), STARTED
    crime, cartoons = (
        add_films("Heist", "Crime", 1990, first_id=100),
        add_films("Bunny", "Animation", 2010, first_id=200),
    )
    crime_fans = [Member.objects.create_user(f"sleuth{number}") for number in range(12)]
    cartoon_fans = [Member.objects.create_user(f"doodle{number}") for number in range(12)]
    store_marks(
        IncomingMark(
            member.pk, films[at].pk, WATCHED, int(rng.integers(*scores)), None, now - int(rng.integers(30, 900)) * DAY
        )
        for fans, loved, other in ((crime_fans, crime, cartoons), (cartoon_fans, cartoons, crime))
        for member in fans
        for films, count, scores in ((loved, 12, (8, 11)), (other, 3, (2, 6)))
        for at in rng.choice(len(films), count, replace=False)
    )
    with mock.patch("recommender.services.training.train", train_once):
        precompute(workers=1)
    return SimpleNamespace(crime=crime, cartoons=cartoons, crime_fans=crime_fans, cartoon_fans=cartoon_fans)


def add_films(word, genre, decade, *, first_id, count=20):
    rows = [
        FilmRow(
            Name(f"{chr(65 + number) * 2} {word}", ""),
            decade + number % 10,
            (("imdb", f"tt{first_id + number:07d}"),),
            genres=(Name(genre, ""),),
        )
        for number in range(count)
    ]
    ids = store_films(rows).ids
    films = Film.objects.in_bulk(ids.values())
    return [films[ids[row]] for row in rows]
