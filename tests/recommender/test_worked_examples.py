"""The textbook numbers, through the commands and the pages."""

import json

import pytest
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from recommender.engine.classic import similar_films
from recommender.services.classic import REQUEST_WORK_LIMIT
from tests.conftest import EXAMPLES, signed_in

PEARSON_PEOPLE = {
    "arale": 0.99124070716193,
    "hillary": 0.9244734516419,
    "richard": 0.89340514744156,
    "colin": 0.66284898035987,
    "johnson": 0.38124642583151,
    "white": -1,
}
PEARSON_FILMS = {"人在囧途": 3.3477895267131, "盗梦空间": 2.8325499182642, "线人": 2.5309807037656}
COSINE_PEOPLE = {
    "D": 0.76555900235095,
    "G": 0.66418064184896,
    "B": 0.63162029183825,
    "E": 0.61436709371029,
    "C": 0.61237243569579,
    "F": 0.60429569603813,
}
COSINE_FILMS = {"g": 4.2572291825732 / 2, "f": 3.0 / 2, "e": 2.3713854087134 / 2}


@pytest.fixture
def critics(run):
    run("import_data", EXAMPLES / "critics.csv")


@pytest.fixture
def letters(run):
    run("import_data", EXAMPLES / "letters.csv", "--scale", 10)


def assert_lists(rows, name, value, expected):
    assert [row[name] for row in rows] == list(expected)
    assert [float(row[value]) for row in rows] == pytest.approx(list(expected.values()), abs=1e-9, rel=0)


@pytest.mark.parametrize("precomputed", [False, True])
def test_pearson(run, critics, precomputed):
    if precomputed:
        run("precompute_recommendations")
    asking = ["recommend", "rock", "--method", "pearson", "--format", "csv"]
    assert_lists(run(*asking, "--people").rows, "other", "similarity", PEARSON_PEOPLE)
    assert_lists(run(*asking).rows, "title", "predicted", PEARSON_FILMS)


def test_item_based(run, critics):
    rows = json.loads(run("recommend", "rock", "--method", "item", "--format", "json").out)
    assert_lists(rows, "title", "predicted", {"盗梦空间": 3.6100310668022})


def test_cosine(run, letters):
    asking = ["recommend", "A", "--method", "cosine", "--format", "csv"]
    assert_lists(run(*asking, "--people").rows, "other", "similarity", COSINE_PEOPLE)
    assert_lists(run(*asking).rows, "title", "predicted", COSINE_FILMS)


def test_cosine_with_one_neighbour_repeats_that_neighbour(run, letters):
    rows = run("recommend", "A", "--method", "cosine", "--neighbours", 1, "--format", "csv").rows
    assert_lists(rows, "title", "predicted", {"e": 1.5, "f": 1.5, "g": 1.5})


def test_predict_gives_the_same_numbers(run, critics, tmp_path):
    (tmp_path / "pairs.csv").write_text("member,title\n" + "".join(f"rock,{t}\n" for t in PEARSON_FILMS), "utf-8")
    rows = run("predict", tmp_path / "pairs.csv", "--method", "pearson").rows
    assert_lists(rows, "title", "predicted", PEARSON_FILMS)


@pytest.mark.parametrize(
    ("address", "numbers"),
    [
        ("/for-you/?method=pearson", ["3.3478★", "2.8325★", "2.5310★", "<td>0.9912</td>"]),
        ("/for-you/?method=item", ["3.6100★"]),
        ("/people/?method=pearson", ["0.9912", "-1.0000"]),
    ],
)
def test_the_tabs_show_the_numbers_and_their_working(critics, address, numbers):
    response = signed_in(Member.objects.get(username="rock")).get(address)
    for number in numbers:
        assertContains(response, number)


def test_the_cosine_tab_shows_its_numbers(letters):
    assertContains(signed_in(Member.objects.get(username="A")).get("/for-you/?method=cosine"), "2.1286★")


def test_only_requests_limit_the_item_methods_work(run, critics, monkeypatch):
    monkeypatch.setattr(similar_films, "WORK_PER_SEARCH", REQUEST_WORK_LIMIT)

    page = signed_in(Member.objects.get(username="rock")).get("/for-you/?method=item")
    rows = run("recommend", "rock", "--method", "item", "--format", "csv").rows

    assertContains(page, "Rated like 1 film of yours")
    assert_lists(rows, "title", "predicted", {"盗梦空间": 3.6100310668022})
