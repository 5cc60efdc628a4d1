import random

import pytest

from moviesite.catalog import likeness
from moviesite.catalog.likeness import Certainty
from moviesite.catalog.models import Film
from moviesite.catalog.provenance import record_edits
from moviesite.imports import matching
from moviesite.imports.films import store_films
from moviesite.imports.matching import Matcher
from moviesite.imports.readers.titles import split_names
from moviesite.imports.rows import FilmRow, Name
from moviesite.imports.sheets import films_report

pytestmark = pytest.mark.django_db
SURE, LIKELY, POSSIBLE, DIFFERENT = Certainty.SURE, Certainty.LIKELY, Certainty.POSSIBLE, Certainty.DIFFERENT


def row(title, year=None, by="", starring="", country="", genre="", **facts):
    named = {"directors": by, "cast": starring, "countries": country, "genres": genre}
    labels = {relation: (Name.of(name),) for relation, name in named.items() if name}
    return FilmRow(Name.of(title), year, **labels, **facts)


def certainty(known, incoming):
    store_films([known])
    found = Matcher([incoming]).find(incoming)
    return found.certainty if found.choices else DIFFERENT


@pytest.mark.parametrize(
    ("known", "incoming", "expected"),
    [
        ("Fast & Furious", "Fast and Furious", SURE),
        ("Guardians of the Galaxy 2", "Guardians of the Galaxy Vol. 2", SURE),
        ("The Godfather: Part II", "Godfather 2", SURE),
        ("Twelve Monkeys", "12 Monkeys", SURE),
        ("十二怒汉", "12怒漢", SURE),
        ("無間道II", "无间道2", SURE),
        ("赤壁(下)", "赤壁2", SURE),
        ("Mamma Mia!", "Mamma Mia", SURE),
        ("The Matrix", "Matrix", LIKELY),
        ("Dune: Part One", "Dune", LIKELY),
        ("Star Wars: Episode IV - A New Hope", "Star Wars", LIKELY),
        ("Star Wars: Episode V - The Empire Strikes Back", "The Empire Strikes Back", LIKELY),
        ("Star Wars: Episode VIII - The Last Jedi", "Star Wars: The Last Jedi", LIKELY),
        ("Dr. Strangelove or: How I Learned to Stop Worrying", "Dr. Strangelove", LIKELY),
        ("复仇者联盟2", "复仇者联盟2：奥创纪元", LIKELY),
        ("赛德克·巴莱(上)：太阳旗", "赛德克·巴莱(上)", LIKELY),
        ("加勒比海盗2：聚魂棺", "加勒比海盗2：亡灵的宝藏", LIKELY),
        ("A Fool", "The Fool", POSSIBLE),
        ("赤壁：上", "赤壁：下", DIFFERENT),
        ("The Disappearance of Eleanor Rigby: Her", "Her", POSSIBLE),
        ("Death Note", "Death Note: The Last Name", POSSIBLE),
        ("Nymphomaniac", "Nymphomaniac: Vol. II", DIFFERENT),
        ("Nymphomaniac: Vol. I", "Nymphomaniac: Vol. II", DIFFERENT),
        ("Red Cliff: Part 2 - The Battle", "Red Cliff", DIFFERENT),
        ("赤壁(上)", "赤壁(下)", DIFFERENT),
        ("Star Trek: One Story", "Star Trek: Another Story", DIFFERENT),
        ("Alien", "Aliens", DIFFERENT),
    ],
)
def test_two_titles_of_one_year(known, incoming, expected):
    assert certainty(row(known, 2000), row(incoming, 2000)) == expected


@pytest.mark.parametrize(
    ("known", "incoming", "expected"),
    [
        (row("Mother!", 2017), row("Mother", 2016), POSSIBLE),
        (row("Mother!", 2017, "Darren Aronofsky"), row("Mother", 2016, "Kadri Kõusaar"), DIFFERENT),
        (row("Hero", 2002), row("Hero", 2003), LIKELY),
        (row("The Kid", 1999, genre="Drama"), row("The Kid", 2000, genre="Comedy"), POSSIBLE),
        (row("举起手来", 2003, "冯小宁", "郭达"), row("举起手来", 2005, "冯小宁", "郭达"), LIKELY),
        (row("通往天国的倒计时", 2001, "儿玉兼嗣"), row("通向天国的倒计时", 2001, "儿玉兼嗣"), POSSIBLE),
        (row("黑客帝国2", 2003, "沃卓斯基"), row("黑客帝国3", 2003, "沃卓斯基"), DIFFERENT),
        (
            row("青春：春", 2023, "王兵", aliases=("Youth",)),
            row("青春：归", 2024, "王兵", aliases=("Youth",)),
            POSSIBLE,
        ),
        (row("Hero", 2002, "Zhang Yimou"), row("Hero", 2003, "Yimou Zhang"), SURE),
        (row("告白", 2010, "中岛哲也"), row("告白", 2010, "张元"), DIFFERENT),
        (row("告白", 2010, "中岛哲也"), row("告白", 2010, "Tetsuya Nakashima"), SURE),
        (row("母亲", 2009, "奉俊昊"), row("母亲", 2009, "奉俊浩"), SURE),
        (row("Shrek", 2001, "Andrew Adamson", "Mike Myers"), row("Shrek", 2001, "Vicky Jenson", "Mike Myers"), LIKELY),
        (row("The Grudge", 2002, "Takashi Shimizu"), row("The Grudge", 2004, "Takashi Shimizu"), POSSIBLE),
        (row("Whiplash", 2014, "Chazelle", minutes=106), row("Whiplash", 2013, "Chazelle", minutes=18), DIFFERENT),
        (row("Home", 2015, minutes=94), row("Home", 2015, minutes=130), POSSIBLE),
        (row("Home", 2015, country="USA"), row("Home", 2015, country="日本"), POSSIBLE),
        (row("Home", 2015, country="USA"), row("Home", 2015, country="美国"), SURE),
        (row("Steins Gate", 2011, kind="film"), row("Steins Gate", 2011, kind="series"), DIFFERENT),
        (row("Steins Gate", 2011), row("Steins Gate", 2011, kind="series"), POSSIBLE),
        (row("Chernobyl", 2019, kind="series"), row("Chernobyl", 2019), LIKELY),
        (row("赤壁", 2008, "吴宇森"), row("赤壁(下)", 2009, "吴宇森", original_title="赤壁"), DIFFERENT),
        (row("赤壁", 2008, "吴宇森"), row("赤壁：决战天下", 2009, "吴宇森"), POSSIBLE),
    ],
)
def test_facts_confirm_or_refute_a_name(known, incoming, expected):
    assert certainty(known, incoming) == expected


def test_the_very_name_beats_a_variant_and_a_director_picks_among_namesakes():
    rows = [row("Father", 2020), row("The Father", 2020), row("告白", 2010, "中岛哲也"), row("告白", 2010, "张元")]
    ids = store_films(one._replace(ids=(("imdb", f"tt{at}"),)) for at, one in enumerate(rows)).ids

    assert [store_films([one]).ids[one] for one in rows] == list(ids.values())


def test_an_operators_report_names_both_films_of_an_uncertain_match():
    store_films([row("Mother!", 2017), row("The Matrix", 1999)])

    lines = films_report(store_films([row("Mother", 2016), row("Matrix", 1999)])).lines()

    assert "“Matrix (1999)” was taken to be The Matrix (1999)." in lines
    assert "“Mother (2016)” was added, but resembles Mother! (2017)." in lines
    assert Film.objects.count() == 3


def test_a_file_gives_length_and_kind_but_refills_nothing_that_an_admin_emptied():
    store_films([row("Heat", 1995), row("Fargo", 1996)])
    record_edits(Film.objects.get(title_en="Fargo").pk, ["minutes", "directors"])

    store_films([row("Heat", 1995, "Mann", minutes=170, kind="film"), row("Fargo", 1996, "Coen", minutes=98)])

    facts = Film.objects.order_by("title_en").values_list("minutes", "kind_is_certain", "directors__name_en")
    assert list(facts) == [(None, False, None), (170, True, "Mann")]


def test_rows_of_one_title_and_different_ids_are_not_compared_with_each_other(monkeypatch):
    looked_at = []
    open_to = matching.Namesakes.open_to
    monkeypatch.setattr(matching.Namesakes, "open_to", lambda *args: map(looked_at.append, open_to(*args)))

    stored = store_films(row("Untitled", 2020, ids=(("imdb", f"tt{number}"),)) for number in range(300))

    assert (stored.added, looked_at) == (300, [])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Welle, Die", "Die Welle"),
        ("Olvidados, Los", "Los Olvidados"),
        ("Acacias, Las", "Las Acacias"),
        ("Eat, Sleep, Die", "Eat, Sleep, Die"),
    ],
)
def test_a_trailing_article_goes_first(written, expected):
    assert split_names(written) == [expected]


WORDS = ["Red", "River", "Night", "Glass", "Tiger", "Summer", "Stone", "Léon", "Garden", "Ghost", "Winter", "Road"]
SEQUELS = {2: ["2", "II", "Two"], 3: ["3", "III", "Three"], 4: ["4", "IV", "Four"]}


def spelled(rng, words, number):
    title = rng.choice(["", "The "]) + rng.choice([" and ", " & "]).join(words)
    if number in SEQUELS:
        title += rng.choice([" ", " Part ", ": Part ", " Vol. ", " - Chapter "]) + rng.choice(SEQUELS[number])
    return rng.choice([str, str.upper, str.lower])(title)


@pytest.mark.parametrize("seed", range(5))
def test_any_spelling_finds_its_own_instalment_in_any_order(seed):
    rng = random.Random(seed)
    films = sorted({(tuple(rng.sample(WORDS[:5], 2)), rng.randint(1, 4)) for _ in range(60)})
    first = [row(spelled(rng, *film), 2000, "One Director") for film in films]
    again = [row(spelled(rng, *film), rng.choice([2000, 2001]), "One Director") for film in films]

    ids = store_films(rng.sample(first, len(first))).ids
    found = store_films(rng.sample(again, len(again))).ids

    assert [found[one] for one in again] == [ids[one] for one in first]
    assert Film.objects.count() == len(films)


@pytest.mark.parametrize("seed", range(5))
def test_the_index_finds_every_film_that_comparing_with_all_would(seed):
    rng = random.Random(seed)

    def any_row(**facts):
        parts = [spelled(rng, rng.sample(WORDS[:3], rng.randint(1, 2)), rng.randint(0, 2)) for _ in range(2)]
        return row(": ".join(parts[: rng.randint(1, 2)]), rng.choice([None, *range(2000, 2006)]), **facts)

    known = [any_row(ids=(("imdb", f"tt{number}"),)) for number in range(40)]
    store_films(known)
    for incoming in [any_row() for _ in range(40)]:
        new = matching.describe_row(incoming)
        found = Matcher([incoming]).find(incoming)

        best = max(likeness.compare(new, matching.describe_row(one)) for one in known)
        assert (found.certainty if found.choices else DIFFERENT) == best
