import json
import math
import re

import pytest
from django.core.management import CommandError

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.services import rate_film
from recommender.models import Precompute

METHODS = ["auto", "pearson", "cosine", "item"]
# Each member's scores for the first few of five films.
THIN_SITES = {
    "no ratings": {"mei": {}, "omar": {}},
    "one rating": {"mei": {0: 8}, "omar": {}},
    "identical ratings": {"mei": {0: 8, 1: 8}, "omar": {0: 8, 1: 8, 2: 8}},
    "no overlap": {"mei": {0: 9, 1: 2}, "omar": {2: 10, 3: 3}},
}


def test_everyone_gets_ten_unrated_films_and_ten_other_people(run, club):
    films, people = (
        run("recommend", "--all", "--format", "csv"),
        run("recommend", "--all", "--people", "--format", "csv"),
    )

    assert list(films.rows[0]) == ["member", "rank", "imdb_id", "title", "year", "predicted", "reason", "douban_id"]
    assert list(people.rows[0]) == ["member", "rank", "other", "similarity", "shared"]
    assert len(films.rows) == len(people.rows) == 24 * 10
    rated = set(Member.objects.values_list("username", "marks__film__title_en"))
    assert not rated & {(row["member"], row["title"]) for row in films.rows}
    assert all(row["member"] != row["other"] for row in people.rows)


def test_the_command_lists_what_the_page_shows(run, club, mei, mei_client):
    rate_film(mei, club.crime[0], score=10)
    shown = re.findall(r'data-title="([^"]+)"', mei_client.get("/for-you/").text)
    assert [row["title"] for row in run("recommend", "MEI", "--format", "csv").rows] == shown


def test_a_list_can_be_longer_than_the_stored_panel(run, club):
    assert len(run("recommend", "sleuth0", "--limit", 100, "--format", "csv").rows) == 40 - 15


def test_precompute_reports_progress_on_standard_error(run, club):
    result = run("precompute_recommendations", "--workers", 2)
    assert result.out == ""
    assert "Learning to rank films" in result.err
    assert "Stored both panels for 24 members" in result.err


def test_predict_follows_each_members_taste(run, club, tmp_path):
    (tmp_path / "pairs.csv").write_text("member,imdb_id\nsleuth0,tt0000100\ndoodle0,tt0000100\nsleuth0,tt0000200\n")
    rows = run("predict", tmp_path / "pairs.csv").rows
    assert [row["member"] for row in rows] == ["sleuth0", "doodle0", "sleuth0"]
    assert [float(row["predicted"]) > 3.5 for row in rows] == [True, False, False]


def test_evaluate_sets_each_method_beside_popularity(run, club):
    figures = {row["method"]: row for row in json.loads(run("evaluate", "--format", "json").out)}
    assert figures.keys() >= {*METHODS, "popular"}
    assert figures["auto"]["rmse"] < figures["popular"]["rmse"]


def test_evaluate_says_when_there_is_too_little(run):
    with pytest.raises(CommandError, match="too little to evaluate"):
        run("evaluate")


def test_an_unknown_member_is_named(run):
    with pytest.raises(CommandError, match="no member called “nobody”"):
        run("recommend", "nobody")


def test_an_empty_site_has_nothing_to_suggest(run):
    run("precompute_recommendations")
    assert json.loads(run("recommend", "--all", "--format", "json").out) == []


@pytest.mark.parametrize("method", METHODS)
def test_a_site_with_no_films_has_nothing_to_suggest(run, mei, method):
    assert "nothing to suggest" in run("recommend", "mei", "--method", method).err


@pytest.mark.parametrize("ratings", THIN_SITES.values(), ids=THIN_SITES)
def test_a_thin_site_gets_sensible_answers(run, mei, omar, mei_client, ratings):
    films = [Film.objects.create(title_en=title) for title in "ABCDE"]
    for member in (mei, omar):
        for at, score in ratings[member.username].items():
            rate_film(member, films[at], score=score)

    assert len(run("recommend", "mei", "--format", "csv").rows) == 5 - len(ratings["mei"])
    assert Precompute.objects.get().state == Precompute.State.DONE
    for method in METHODS:
        asking = ["recommend", "--all", "--method", method, "--format", "json"]
        assert all(0.5 <= row["predicted"] <= 5 for row in json.loads(run(*asking).out))
        assert all(math.isfinite(row["similarity"]) for row in json.loads(run(*asking, "--people").out))
        for page in ("/for-you/", "/people/"):
            response = mei_client.get(page, {"method": method})
            assert response.status_code == 200
            assert not re.search(r"\bnan\b", response.text, re.IGNORECASE)
