import pytest

from moviesite.catalog.models import Film, OutsideId
from moviesite.imports.films import store_films
from moviesite.imports.members import settling
from moviesite.imports.rows import FilmRow, Name
from tests.imports.members.results import catalogued, counts

LETTERBOXD = "Date,Name,Year,Letterboxd URI,Rating"
DOUBAN = "标题,简介,链接,创建时间,我的评分,可见性"
MOVIELENS_TITLES = {
    "Star Wars,1977": "Star Wars: Episode IV - A New Hope",
    "The Empire Strikes Back,1980": "Star Wars: Episode V - The Empire Strikes Back",
    "Guardians of the Galaxy Vol. 2,2017": "Guardians of the Galaxy 2",
}


def test_letterboxd_titles_reach_movielens_films_and_the_likely_ones_are_listed(bring, mei, client):
    known = {catalogued(title, int(row[-4:]), imdb=f"tt{row[-4:]}") for row, title in MOVIELENS_TITLES.items()}

    job = bring(*(f"2020-01-01,{row},https://boxd.it/{row[-4:]},4" for row in MOVIELENS_TITLES), header=LETTERBOXD)

    assert set(mei.marks.values_list("film", flat=True)) == known
    client.force_login(mei)
    listed = client.get(job.get_absolute_url()).text.partition('id="uncertain"')[2]
    assert "Star Wars (1977)" in listed
    assert "A New Hope (1977)" in listed
    assert "Guardians" not in listed


@pytest.mark.parametrize("is_that_film", [True, False])
def test_a_doubtful_match_is_asked_about_once(bring, mei, is_that_film):
    known = catalogued("Mother!", 2017)
    job = bring("Mother,2016,8")
    assert (counts(job), mei.marks.count()) == ({"ambiguous": 1}, 0)

    settling.choose_film(job, job.rows.get().pk, known if is_that_film else None)

    assert str(mei.marks.get().film) == ("Mother! (2017)" if is_that_film else "Mother (2016)")
    assert counts(bring("Mother,2016,8")) == {"unchanged": 1}


def test_two_like_titles_in_one_file_are_two_films(bring, mei):
    catalogued("The Father", 2020)

    bring("Father,2020,6", "The Father,2020,9")

    assert dict(mei.marks.values_list("film__title_en", "score")) == {"Father": 6, "The Father": 9}


@pytest.fixture
def kung_fu(db):
    row = FilmRow(Name("Kung Fu Hustle", "功夫"), 2004, directors=(Name("Stephen Chow", "周星驰"),))
    return store_films([row]).ids[row]


def douban_row(title="功夫", card="2004 / 中国香港 / 喜剧 / 周星驰 / 元秋", visibility="public"):
    return f"{title},{card},https://movie.douban.com/subject/1234567/,2020-01-01,4,{visibility}"


def test_a_public_row_gives_its_film_a_douban_id_that_the_next_member_finds(bring, omar, kung_fu):
    bring(douban_row(), header=DOUBAN)

    bring(douban_row("功夫3D", ""), header=DOUBAN, member=omar)

    assert (omar.marks.get().film_id, Film.objects.count()) == (kung_fu, 1)


def test_the_director_says_which_of_two_namesakes_is_the_sites_film(bring, mei, kung_fu):
    namesake = douban_row(card="2004 / 中国大陆 / 剧情 / 张三 / 李四").replace("1234567", "7654321")

    assert counts(bring(douban_row(), namesake, header=DOUBAN)) == {"added": 2}
    assert Film.objects.get(outside_ids__value="1234567").pk == kung_fu


@pytest.mark.parametrize("why", ["private row", "private import", "private by default", "no director"])
def test_a_private_or_unproven_row_teaches_nothing(bring, mei, kung_fu, why):
    mei.private_by_default = why == "private by default"
    mei.save()
    changes = {"private row": {"visibility": "private"}, "no director": {"card": "2004 / 中国香港 / 喜剧"}}

    bring(douban_row(**changes.get(why, {})), header=DOUBAN, private=why == "private import")

    assert (mei.marks.get().film_id, OutsideId.objects.count()) == (kung_fu, 0)
