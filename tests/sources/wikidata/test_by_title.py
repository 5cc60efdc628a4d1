import pytest

from moviesite.catalog.models import Film, Person
from moviesite.ratings.services import rate_film
from moviesite.sources.wikidata.backlog import films_waiting
from tests.sources.wikidata.conftest import TOTORO, add_film, ask
from tests.sources.wikidata.service import BOOK, MINISERIES


def marked(member, title="My Neighbor Totoro", year=1988):
    film = Film.objects.create(title_en=title, year=year)
    rate_film(member, film, score=8)
    return film


def test_a_letterboxd_row_joins_its_douban_twin(run, mei, wikidata, tmp_path):
    twin = add_film("龙猫", douban="1291560")
    wikidata.items["Q2"] = {"title": TOTORO["title"], "date": ["1988"], "classes": [BOOK], "douban": ["5"]}
    rows = "Date,Name,Year,Letterboxd URI,Rating\n2020-01-01,Totoro,1988,https://boxd.it/1a,4\n"
    (tmp_path / "ratings.csv").write_text(rows)
    run("import_data", tmp_path / "ratings.csv", "--member", "mei")
    ask()
    wikidata.items["Q1"]["alias"] = wikidata.items["Q2"]["alias"] = {"en": "Totoro"}

    assert ask().joined == 1
    assert (mei.marks.get().film, Film.objects.count(), films_waiting()) == (twin, 1, 0)


def test_wikidata_tells_a_series_from_a_film(mei, wikidata):
    wikidata.items["Q1"]["classes"] = [MINISERIES]
    marked(mei)
    ask()
    assert Film.objects.values_list("title_zh", "kind").get() == ("龙猫", "series")


def test_the_title_of_a_private_mark_is_never_sent(mei, wikidata):
    marked(mei)
    mark = mei.marks.get()
    mark.private = True
    mark.save()
    assert (ask().pause, wikidata.queries) == (None, [])


@pytest.mark.parametrize("doubt", ["another year", "a namesake", "another director", "another title"])
def test_an_uncertain_match_changes_nothing_and_is_not_asked_again(mei, wikidata, doubt):
    title = "My Neighbor Totoro" + '"\\u0022 }!' * (doubt == "another title")
    film = marked(mei, title, 1989 if doubt == "another year" else 1988)
    marked(mei, 'The "Other" {One}')
    if doubt == "a namesake":
        wikidata.items["Q2"] = {"title": TOTORO["title"], "date": ["1987"], "imdb": ["tt0000002"]}
    if doubt == "another director":
        film.directors.add(Person.objects.create(name_en="Somebody Else"))

    assert ask().answers == {"unknown": 2}
    assert (film.outside_ids.count(), ask().pause) == (0, None)
