import pytest
from django.contrib.auth.models import AnonymousUser

from moviesite.catalog.models import Film, Series, Theme
from moviesite.ratings.finding import results_for


@pytest.fixture
def wuxia(db):
    theme = Theme.objects.create(name_en="Wuxia", name_zh="武侠")
    series = Series.objects.create(name_en="The Vengeance Trilogy", name_zh="复仇三部曲")
    theme.films.create(title_en="Hero", minutes=99)
    theme.films.create(title_en="A Touch of Zen", minutes=180)
    theme.films.create(title_en="Laughing in the Wind", kind="series")
    theme.films.create(title_en="Unlisted", listed=False)
    Film.objects.create(title_en="Dragon", title_zh="武侠")
    Film.objects.create(title_en="Oldboy", series=series, minutes=120)
    return theme


def found(query):
    return [Film.objects.get(pk=pk).title_en for pk in results_for(AnonymousUser(), query).films]


def test_a_theme_brings_its_films_after_a_film_of_that_name(client, wuxia):
    themed = ["Hero", "A Touch of Zen", "Laughing in the Wind"]

    assert found("武俠") == ["Dragon", *themed]
    assert found("wuxia films") == themed
    assert set(themed) <= set(found("武侠片"))
    for url in ("/search/", "/search/suggestions/"):
        page = client.get(url, {"q": "wuxia"}).text
        assert f"?theme={wuxia.pk}" in page
        assert page.count(">TV series<") == 1


def test_a_film_series_is_found_by_either_name(wuxia):
    Film.objects.create(title_en="Verge")

    assert [found(query) for query in ("vengeance trilogy", "venge", "復仇三部曲")] == [["Oldboy"]] * 3


def test_a_typo_or_another_year_is_no_good_result(film):
    queries = ["花样年华", "mood for love", "花样年华 2021", "in the mood for lvoe", "zzzz"]

    assert [results_for(AnonymousUser(), query).has_good_result for query in queries] == [True] * 2 + [False] * 3


def test_explore_and_the_api_filter_by_theme_length_and_kind(client, wuxia):
    for asked, expected in [
        ({"theme": wuxia.pk}, {"Hero", "A Touch of Zen"}),
        ({"theme": wuxia.pk, "length": "over-150"}, {"A Touch of Zen"}),
        ({"length": "up-to-120"}, {"Hero", "Oldboy"}),
        ({"series": "true"}, {"Laughing in the Wind"}),
    ]:
        assert {card.film.title for card in client.get("/films/", asked).context["cards"]} == expected
        assert {film["title"] for film in client.get("/api/v1/films", asked).json()["items"]} == expected
    assert client.get("/api/v1/themes").json()["items"] == [{"id": wuxia.pk, "name": "Wuxia"}]


def test_a_format_is_not_offered_as_a_genre(client, film):
    for name in ("Drama", "IMAX", "News", "Adult"):
        film.genres.create(name_en=name)

    assert [genre["name"] for genre in client.get("/api/v1/genres").json()["items"]] == ["Drama"]
