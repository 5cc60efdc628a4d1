import subprocess
import sys

import pytest
from django.db import transaction

from moviesite.catalog import indexing
from moviesite.catalog.indexing import log
from moviesite.catalog.models import Film, NameKey, Person
from moviesite.catalog.names import fold
from moviesite.catalog.search import index, search_films
from moviesite.catalog.search.query import find
from moviesite.catalog.search.segment import Segment

FILMS = [
    ("Inception", "盗梦空间", 2010),
    ("Amélie", "天使爱美丽", 2001),
    ("Chungking Express", "重庆森林", 1994),
    ("Blade Runner", "银翼杀手", 1982),
    ("Blade Runner 2049", "银翼杀手2049", 2017),
    ("2046", "", 2004),
    ("1917", "", 2019),
    ("2001: A Space Odyssey", "2001太空漫游", 1968),
    ("Dune", "沙丘", 1984),
    ("Dune", "沙丘", 2021),
    ("Matrix Dreams", "", 2005),
    ("The Matrix", "黑客帝国", 1999),
    ("The Shawshank Redemption", "肖申克的救赎", 1994),
    ("Green Book", "绿皮书", 2018),
    ("Hero", "英雄", 2002),
    ("To Live", "活着", 1994),
    ("Jaws", "大白鲨", 1975),
    ("Ødipus", "", None),
    ("$", "", 1971),
    ("Why", "为什么", None),
    ("Brat", "Брат", 1997),
]


@pytest.fixture
def catalogue(db):
    films = [Film.objects.create(title_en=english, title_zh=chinese, year=year) for english, chinese, year in FILMS]
    films[0].aliases.create(name="全面啟動")
    films[0].outside_ids.create(source="imdb", value="tt1375666")
    films[0].outside_ids.create(source="douban", value="3541415")


def found(query):
    return [str(Film.objects.get(pk=pk)) for pk in search_films(query)]


FIRST = {
    "Inception (2010)": "盗梦|梦|盜夢空間|dmkj|daomeng|dao meng kong j|盗梦kongjian|incepton|inecption|icneption|"
    "Inception 2010|Inception (2010)|2010 inception|盗梦空间2010|incepton 2010|Inception 2011|ＩＮＣＥＰＴＩＯＮ|"
    "ception|盗梦空问|全面启动|"
    "tt1375666|ｔｔ１３７５６６６|https://m.imdb.com/title/tt1375666/?ref_=x|3541415|inception 盗梦|"
    "看看这个 https://movie.douban.com/subject/3541415/ 很好|"
    "盗梦空间 Inception (2010)|Inception 全面啟動|盗梦空间 / Inception|"
    "https://www.douban.com/doubanapp/dispatch/movie/3541415|douban://douban.com/movie/3541415|"
    "https://www.douban.com/doubanapp/dispatch?uri=/movie/3541415/&dt_dapp=1|"
    "https://www.douban.com/doubanapp/dispatch?from=a&uri=%2Fmovie%2F3541415&dt_dapp=1|"
    "（https://movie.douban.com/subject/3541415），好看|见https://www.imdb.com/title/tt1375666.|编号tt1375666",
    "Amélie (2001)": "《天使爱美丽》豆瓣评分:8.7 https://m.douban.com/movie/subject/1292215/|"
    "天使爱美丽 (豆瓣) douban.com/subject/1292215|"
    "Amélie (2001) - IMDb https://www.imdb.com/title/tt0211915/|amelie|AMÉLIE|amelie 2001",
    "Chungking Express (1994)": "chong|chongqing|zhongqing|cqsl|chqsl|"
    "chongqinsenlin|chongqing senlni|senlin|express chungking",
    "Blade Runner (1982)": "blade runner|bladerunner 1982",
    "Blade Runner 2049 (2017)": "Blade Runner 2049|blade runner 2017|blade runer 2049|2049|yyss2049",
    "2046 (2004)": "2046|2046 2004|２０４６",
    "1917 (2019)": "1917|1917 (2019)",
    "2001: A Space Odyssey (1968)": "2001|2001 a space|2001taikong",
    "Dune (1984)": "dune 1984|dune 1985",
    "Dune (2021)": "dune 2021|shaqiu 2021|沙丘 2021年",
    "The Matrix (1999)": "matrix|the matrix|matirx",
    "The Shawshank Redemption (1994)": "shawshenk|shawshenk redemtion|redemption",
    "Green Book (2018)": "lvpishu|lupishu|lǜ pí shū",
    "Hero (2002)": "英熊|yingxiong",
    "To Live (1994)": "活著|huozhe",
    "Jaws (1975)": "jwas|大白沙",
    "Ødipus": "odipus",
    "$ (1971)": "$",
    "Why": "weishenme|為什麼",
    "Brat (1997)": "брат",
}


@pytest.mark.parametrize("film", FIRST)
def test_each_way_of_asking_puts_the_film_first(catalogue, film):
    queries = FIRST[film].split("|")

    assert {query: found(query)[:1] for query in queries} == {query: [film] for query in queries}


def test_a_lone_syllable_prefers_the_usual_reading(db):
    rare, usual = (Film.objects.create(title_zh=title) for title in ("侏罗纪公园", "周处除三害"))

    assert list(search_films("zhou")) == [usual.pk, rare.pk]


def test_a_person_beside_a_title_picks_their_film(catalogue):
    Film.objects.get(title_en="Dune", year=1984).directors.create(name_en="David Lynch", name_zh="大卫·林奇")

    assert [found(query) for query in ("lynch dune", "dune david lynch", "沙丘 林奇")] == [["Dune (1984)"]] * 3
    assert not found("lynch jaws")
    assert not find("ynch").people


def test_a_person_needs_no_space_before_a_chinese_title_and_may_come_with_a_year(catalogue):
    lynch = Person.objects.create(name_en="David Lynch", name_zh="大卫·林奇")
    lynch.directed.set([Film.objects.get(title_en="Dune", year=1984), Film.objects.get(title_en="Jaws")])
    queries = ["林奇沙丘", "沙丘大卫林奇", "lynch沙丘", "lynch 1984", "1984 林奇", "lynch dune 1984"]

    assert {query: found(query) for query in queries} == {query: ["Dune (1984)"] for query in queries}
    assert not found("lynch 1999")


def test_a_film_is_found_as_its_card_prints_it(film):
    queries = ["花样年华 花樣年華 (2000)", "In the Mood for Love 花樣年華 2000", "花样年华 花樣年華"]

    assert [search_films(query) for query in queries] == [{film.pk: 0}] * 3


def test_nonsense_finds_nothing(catalogue):
    queries = ["", " ", "%", ".", "|", "\0", "zzzzqq", "tt0000001", "9" * 30, "a" * 999, "ﷺ" * 200, "ß" * 200, "2047"]

    assert [query for query in [*queries, "龘" * 200, "庄" * 200, "😀"] if found(query)] == []


def test_an_empty_catalogue_finds_nothing(db):
    assert [found(query) for query in ("a", "盗梦空间", "two words 2010", "$", "jwas")] == [[]] * 5


def test_a_name_key_is_the_same_name_in_either_script_and_never_its_sound(film):
    assert set(NameKey.objects.values_list("key", flat=True)) == {"inthemoodforlove", "花样年华"}
    assert fold("為什麼") == fold("为什么")
    assert fold("綫人") == fold("線人") == fold("线人")


def test_changes_are_found_at_once_without_reading_every_name_again(catalogue):
    first, jaws = index.current_index().base, Film.objects.get(title_en="Jaws")

    jaws.title_en = "Teeth"
    jaws.save()
    assert (found("jaws"), found("teeth")) == ([], ["Teeth (1975)"])
    jaws.aliases.create(name="巨鲨")
    assert found("jusha") == ["Teeth (1975)"]
    jaws.delete()
    assert not search_films("teeth")
    person = Person.objects.create(name_zh="王家卫")
    assert list(find("wjw").people) == [person.pk]
    person.delete()
    assert not find("wjw").people
    assert index.current_index().base is first


def test_a_change_that_was_rolled_back_is_forgotten(catalogue):
    with transaction.atomic():
        Film.objects.create(title_en="Phantom")
        assert found("phantom") == ["Phantom"]
        transaction.set_rollback(True)
    Film.objects.create(title_en="Solid")

    assert (found("phantom"), found("solid")) == ([], ["Solid"])


def test_an_import_that_overflows_the_log_is_found_too(db, monkeypatch):
    monkeypatch.setattr(indexing, "LONGEST_LOG", 2)
    assert not found("bulk")

    indexing.index_names(film.pk for film in Film.objects.bulk_create(Film(title_en=f"Bulk {n}") for n in range(3)))

    assert len(found("bulk")) == 3


def test_starting_and_folding_english_loads_no_language_library():
    script = (
        "import sys, django; django.setup(); import moviesite.urls; from moviesite.catalog.names import fold;"
        "print(fold('Léon'), {'opencc', 'pypinyin', 'rapidfuzz'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "leon set()"


def test_a_search_does_not_wait_for_a_rebuild_and_still_hides_what_is_unlisted(catalogue, monkeypatch):
    first = index.current_index()
    Film.objects.filter(title_en="Jaws").update(listed=False)
    log([(None, None)])
    meanwhile = []

    def slow_segment():
        meanwhile.append((index.current_index().base, list(find("jaws").films)))
        return Segment()

    monkeypatch.setattr(index, "Segment", slow_segment)

    assert index.current_index().base is not first.base
    assert meanwhile == [(first.base, [])]
