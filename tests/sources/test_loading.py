import pytest

from moviesite.catalog.models import Authority, Film
from moviesite.imports.films import store_films
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.services import rate_film
from moviesite.sources.loading import load_films

pytestmark = pytest.mark.django_db
WONG = Name("Wong Kar-wai", "王家卫")
ROW = FilmRow(
    Name("Happy Together", "春光乍泄"),
    1997,
    directors=(WONG,),
    kind="film",
    minutes=96,
    series=Name("Love", "爱"),
    themes=(Name("Longing", "思念"),),
    fame=4,
    regard=9,
)


def test_a_douban_copy_and_a_movielens_copy_become_one_film_with_everything(mei, omar):
    english = FilmRow(Name("Happy Together", ""), 1997, (("imdb", "tt0118845"),))
    chinese = FilmRow(Name("", "春光乍泄"), 1997, (("douban", "1292679"),))
    store_films([english, chinese])
    for member, film in zip((mei, omar), Film.objects.all(), strict=True):
        rate_film(member, film, score=9)

    loaded = load_films([ROW], Authority.BUILT_IN)

    film = Film.objects.get()
    assert (loaded.added, loaded.updated, loaded.joined) == (0, 1, 1)
    assert (film.title_en, film.title_zh, film.minutes, film.series.name_zh) == ("Happy Together", "春光乍泄", 96, "爱")
    assert (film.marks.count(), film.outside_ids.count(), film.themes.get().name_zh) == (2, 2, "思念")
