from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from moviesite.catalog.models import Country, Film, Genre, Person
from moviesite.catalog.provenance import record_edits
from moviesite.catalog.search import search_films
from moviesite.ratings.services import rate_film
from moviesite.sources.wikidata.backlog import films_waiting, next_films
from moviesite.sources.wikidata.models import Answer, Enrichment, Lookup
from tests.fake_server import Reply
from tests.recommender.services.test_reference import movielens  # noqa: F401
from tests.sources.wikidata.conftest import CONTACT, TOTORO, add_film, ask


def names(labels):
    return sorted(labels.values_list("name_en", "name_zh"))


def test_a_douban_history_ends_up_on_movielens_films_and_gains_from_their_ratings(
    run,
    mei,
    wikidata,
    movielens,  # noqa: F811
    tmp_path,
    sleeps,
):
    (movielens / "links.csv").write_text("movieId,imdbId,tmdbId\n" + "".join(f"{n},{n:07},\n" for n in range(1, 31)))
    titles = {1: "甲", 3: "乙", 5: "丙"}
    rows = [f"{title},5,2020-01-01,https://movie.douban.com/subject/{1000 + n}/\n" for n, title in titles.items()]
    (tmp_path / "movie.csv").write_text("片名,个人评分,打分日期,影片链接\n" + "".join(rows), encoding="utf-8")
    wikidata.items = {f"Q{n}": {"imdb": [f"tt{n:07}"], "douban": [str(1000 + n)]} for n in titles}
    run("import_data", tmp_path / "movie.csv", "--member", "mei")
    run("import_data", movielens)
    assert Film.objects.count() == 33

    assert "Joined to another film: 3. Still waiting: 0." in run("enrich_films", "--contact", CONTACT).err

    marked = mei.marks.filter(film__reference_score__count__gt=0).values_list("film__title_en", "film__title_zh")
    assert set(marked) == {(f"No. {n}x", title) for n, title in titles.items()}
    assert {int(row["title"][4:-1]) % 2 for row in run("recommend", "mei", "--format", "csv").rows} == {1}
    run("import_data", tmp_path / "movie.csv", "--member", "mei")
    run("import_data", movielens)
    assert (Film.objects.count(), mei.marks.count(), len(run("reference_ratings", "--format", "csv").rows)) == (
        30,
        3,
        1,
    )


def test_a_title_from_a_members_file_does_not_rename_the_film_that_it_joins(run, mei, tmp_path):
    row = f"随便起的名字,5,2020-01-01,https://movie.douban.com/subject/{TOTORO['douban'][0]}/\n"
    (tmp_path / "movie.csv").write_text("片名,个人评分,打分日期,影片链接\n" + row, encoding="utf-8")
    run("import_data", tmp_path / "movie.csv", "--member", "mei")
    shared = add_film(imdb=TOTORO["imdb"][0])

    ask()

    assert (mei.marks.get().film_id, Film.objects.get().title_zh) == (shared.pk, "龙猫")


@pytest.mark.parametrize("source", ["imdb", "douban", "tmdb"])
def test_any_one_id_brings_the_others_with_names_and_facts_in_both_languages(source):
    add_film(**{source: TOTORO[source][0]})

    assert ask().answers == {Answer.FOUND: 1}

    film = Film.objects.get()
    assert (film.title_en, film.title_zh) == ("My Neighbor Totoro", "龙猫")
    assert (film.original_title, film.year) == ("となりのトトロ", 1988)
    assert {one.value for one in film.outside_ids.all()} == {"tt0096283", "1291560", "8392", "Q1"}
    assert names(film.directors) == [("Hayao Miyazaki", "宫崎骏")]
    assert names(film.genres) == [("Comedy", "喜剧"), ("Fantasy", "奇幻")]
    assert names(film.countries) == [("China", "中国大陆"), ("Japan", "日本")]
    assert list(search_films("邻家的龙猫")) == [film.pk]
    assert films_waiting() == 0


def test_only_an_admins_edits_and_the_films_fame_stand_and_what_the_catalogue_has_is_used_again():
    film = add_film("豆豆龙", douban="1291560")
    Film.objects.update(year=2018, fame=5)
    record_edits(film.pk, ["title_zh"])
    film.directors.add(Person.objects.create(name_en="Somebody Else"))
    japan, buddy = Country.objects.create(name_zh="日本"), Genre.objects.create(name_en="Buddy")

    ask()

    film.refresh_from_db()
    assert (film.title_zh, film.fame, film.year) == ("豆豆龙", 5, 1988)
    assert names(film.directors) == [("Hayao Miyazaki", "宫崎骏")]
    assert film.countries.get(name_en="Japan") == japan
    assert buddy in film.genres.all()


def test_a_director_known_to_each_half_by_another_name_becomes_one():
    add_film("龙猫", douban="1291560").directors.add(Person.objects.create(name_zh="宫崎骏"))
    add_film("Totoro", imdb="tt0096283").directors.add(Person.objects.create(name_en="Hayao Miyazaki"))
    assert ask().joined == 1
    assert names(Film.objects.get().directors) == [("Hayao Miyazaki", "宫崎骏")]


def test_odd_labels_are_made_fit_to_store(wikidata):
    wikidata.items["Q1"] |= {
        "title": {"mul": " A\0\nB" + "c" * 400},
        "date": ["0001-01-01"],
        "directors": [{"en": " "}],
    }
    add_film(imdb="tt0096283")
    ask()
    film = Film.objects.get()
    assert (film.title_en, film.year, film.directors.count()) == ("A B" + "c" * 297, None, 0)


DOUBTS = {
    "the Douban id is claimed twice": ({}, {"douban": ["1291560"]}, {}),
    "the IMDb id is claimed twice": ({}, {"imdb": ["tt0096283"]}, {}),
    "the item is no film": ({"classes": ["Q571"]}, {}, {}),
    "the item covers two films": ({"imdb": ["tt0096283", "tt0000002"]}, {}, {}),
    "only a TMDB id agrees": ({"imdb": []}, {}, {"tmdb": "8392"}),
    "the other film has another Douban id": ({}, {}, {"douban": "777"}),
    "the other film has another TMDB id": ({}, {}, {"tmdb": "777"}),
    "the two films have different Trakt ids": ({}, {}, {"trakt": "2"}),
    "an id of the other film is another item's": ({"tmdb": []}, {"tmdb": ["777"]}, {"tmdb": "777"}),
}


@pytest.mark.parametrize("batch", [1, 50])
@pytest.mark.parametrize("doubt", DOUBTS)
def test_nothing_is_joined_or_filled_in_when(wikidata, doubt, batch):
    changes, other_item, other_ids = DOUBTS[doubt]
    wikidata.items = {"Q1": TOTORO | changes, "Q2": other_item}
    film = add_film("龙猫", douban="1291560", trakt="1")
    add_film("Totoro", imdb="tt0096283", **other_ids)
    Enrichment.change(batch=batch)

    ask()
    ask()

    assert list(Film.objects.order_by("pk").values_list("title_zh", "title_en")) == [("龙猫", ""), ("", "Totoro")]
    assert film.outside_ids.count() == 2
    assert Lookup.objects.get(outside_id__film=film).answer in (Answer.CONFLICT, Answer.NOT_A_FILM)


def test_marked_films_go_first(mei):
    plain, douban, marked = add_film(imdb="tt0000001"), add_film(douban="111"), add_film(tmdb="3", imdb="tt0000003")
    add_film("No id")
    rate_film(mei, marked, score=5)
    assert next_films(9) == [marked.pk, douban.pk, plain.pk]
    assert next_films(1) == [marked.pk]


def test_a_film_is_asked_about_again_only_much_later_or_with_a_new_id(wikidata):
    film = add_film("Obscure", imdb="tt0000001", tmdb="not-a-number")
    assert ask().answers == {Answer.UNKNOWN: 1}
    assert (ask().pause, len(wikidata.queries)) == (None, 1)
    assert not Lookup.objects.filter(due__lt=timezone.now() + timedelta(days=80)).exists()

    film.outside_ids.create(source="douban", value="111")
    assert ask().answers == {Answer.UNKNOWN: 1}
    Lookup.objects.update(due=timezone.now())
    assert ask().answers == {Answer.UNKNOWN: 1}


def test_the_command_needs_a_contact(run, wikidata):
    add_film(imdb="tt0096283")
    for arguments in ([], ["--contact", "me"], ["--contact", "a@b\nc"], ["--contact", "梅@b.example"]):
        with pytest.raises(CommandError, match="requires a contact"):
            run("enrich_films", *arguments)
    assert wikidata.queries == []


def test_the_command_waits_as_told_and_goes_on(run, wikidata, sleeps):
    add_film(imdb="tt0096283")
    wikidata.script(Reply(status=429, headers={"Retry-After": 17}), wikidata.answer)
    assert "Found: 1." in run("enrich_films", "--contact", CONTACT).err
    assert sleeps == [17]


@pytest.mark.parametrize(("reply", "tries"), [(Reply(status=503), 3), (Reply("", 429, {"Retry-After": 9000}), 1)])
def test_the_command_gives_up_with_the_cause(run, wikidata, sleeps, reply, tries):
    add_film(imdb="tt0096283")
    wikidata.script(reply)
    with pytest.raises(CommandError, match=r"Wikidata.* run this again"):
        run("enrich_films", "--contact", CONTACT)
    assert (len(wikidata.queries), films_waiting()) == (tries, 1)


def test_the_command_stops_after_the_batches_asked_for(run, sleeps):
    for number in range(3):
        add_film(imdb=f"tt000000{number}")
    Enrichment.change(batch=1)
    assert "Still waiting: 2." in run("enrich_films", "--contact", CONTACT, "--batches", 1).err
