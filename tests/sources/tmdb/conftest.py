import pytest

from moviesite.catalog.models import Film
from tests.catalog.posters.images import plain
from tests.fake_server import Reply

KEY = "0123456789abcdef0123456789abcdef"
SUMMARIES = {"en-US": "Two neighbours <b>wait</b>.", "zh-CN": "两位邻居在等待。"}
FIND, IMAGE = "/3/find/tt0118694", "/images/w500/mood.jpg"


def entry(request, **changes):
    return {"id": 843, "overview": SUMMARIES[request.query["language"]], "poster_path": "/mood.jpg"} | changes


def found(request, **changes):
    return Reply({"movie_results": [entry(request, **changes)], "tv_results": []})


def add_film(value, source="imdb"):
    film = Film.objects.create(title_en=value)
    film.outside_ids.create(source=source, value=value)
    return film


@pytest.fixture
def tmdb(transactional_db, fake_server, settings):
    """Gives one answer for every IMDb id."""
    settings.TMDB_KEY = KEY
    settings.TMDB_API_URL, settings.TMDB_IMAGES_URL = f"{fake_server.url}/3", f"{fake_server.url}/images"
    fake_server.on("*", found)
    fake_server.on("/3/movie/843", lambda request: Reply(entry(request, imdb_id="tt0118694")))
    fake_server.on(IMAGE, Reply(plain(kind="JPEG")))
    return fake_server


@pytest.fixture
def mood(tmdb):
    return add_film("tt0118694")
