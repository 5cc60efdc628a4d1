import pytest

from moviesite.catalog.models import Film
from tests.imports.members.conftest import bring, precomputes, undo  # noqa: F401


@pytest.fixture
def kept(db):
    film = Film.objects.create(title_en="My Neighbor Totoro", year=1988)
    film.outside_ids.create(source="imdb", value="tt0096283")
    return film


@pytest.fixture
def gone(kept):
    film = Film.objects.create(title_zh="龙猫", year=2018)
    film.outside_ids.create(source="douban", value="1291560")
    return film
