from collections import defaultdict

import pytest
from django.db import OperationalError

from moviesite.accounts.deletion import delete_own_account
from moviesite.accounts.models import AccessPolicy, Member
from moviesite.api.urls import description
from tests.api.conftest import Script, refusal

CATALOGUE = {"search", "list_films", "read_film", "list_genres", "list_countries", "list_themes"}
CATALOGUE |= {"list_members", "read_member", "list_wishers", "review_club_year", "review_member_year"}
CATALOGUE |= {"list_lists", "read_list", "list_entries", "list_screenings", "read_screening", "list_replies"}


def answered(client, film):
    """The operations that do not ask for a token."""
    return {
        operation["operationId"]
        for path, methods in description()["paths"].items()
        for method, operation in methods.items()
        if getattr(client, method)(path.format_map(defaultdict(lambda: 1, film_id=film.pk))).status_code != 401
    }


def test_a_token_says_who_i_am(script):
    me = script.read("me")

    assert (me["username"], me["token"]) == ("mei", {"name": "script 0", "read_only": False})


def test_a_visitor_and_a_session_get_only_the_catalogue(visitor, mei_client, film):
    assert answered(visitor, film) == answered(mei_client, film) == CATALOGUE


def test_a_closed_site_answers_only_to_a_token(script, visitor, mei_client, film):
    AccessPolicy.objects.create(visitors_may_read=False)

    assert answered(visitor, film) == answered(mei_client, film) == set()
    assert answered(script, film) > CATALOGUE
    assert refusal(visitor.get("/api/v1/openapi.json")) == (401, "token_needed")
    assert [client.get("/api/v1/docs").status_code for client in (visitor, mei_client)] == [302, 200]


def test_a_token_counts_only_as_a_bearer_header_and_only_in_the_api(script, visitor):
    assert refusal(visitor.get("/api/v1/me", {"token": script.secret, "access_token": script.secret}))[0] == 401
    assert refusal(visitor.get("/api/v1/me", headers={"Authorization": f"Basic {script.secret}"}))[0] == 401
    assert script.get("/settings/").status_code == 302


@pytest.mark.parametrize(
    "end",
    [lambda mei: mei.tokens.all().delete(), lambda mei: Member.objects.update(is_active=False), delete_own_account],
    ids=["revoked", "deactivated", "deleted"],
)
def test_a_dead_token_is_refused_even_for_the_catalogue(script, mei, end):
    end(mei)
    response = script.get("/api/v1/films")

    assert refusal(response) == (401, "bad_token")
    assert response["WWW-Authenticate"] == "Bearer"


def test_a_demo_accounts_token_is_dead_in_production(script, omar):
    Member.objects.filter(username="mei").update(origin=Member.Origin.SIMULATED)
    production = {"moviesite.production": True}

    assert script.read("me")["simulated"]
    assert refusal(script.get("/api/v1/me", **production)) == (401, "bad_token")
    assert Script(omar).get("/api/v1/me", **production).status_code == 200


def test_a_read_only_token_changes_nothing(script, mei, film):
    script.save(film, stars=4)
    reader = Script(mei, read_only=True)

    assert refusal(reader.save(film, stars=1)) == (403, "read_only")
    assert refusal(reader.delete(f"/api/v1/marks/{film.pk}")) == (403, "read_only")
    assert reader.read(f"marks/{film.pk}")["stars"] == 4


def test_pages_and_tokens_share_one_limit_on_writes(script, mei_client, omar, film, settings):
    settings.WRITES_PER_MINUTE = 2
    mei_client.post(f"/films/{film.pk}/mark/", {"score": 2})
    script.save(film, stars=2)
    response = script.save(film, stars=3)

    assert refusal(response) == (429, "rate_limited")
    assert 0 < int(response["Retry-After"]) <= 60
    assert script.read(f"marks/{film.pk}")["stars"] == 2
    assert Script(omar).save(film, stars=3).status_code == 201


def test_every_failure_has_one_shape(script, film):
    mark = f"/api/v1/marks/{film.pk}"

    assert refusal(script.get("/api/v1/")) == refusal(script.post("/api/v1/nothing")) == (404, "not_found")
    assert refusal(script.get("/api/v1/films/987654")) == (404, "not_found")
    assert refusal(script.get(f"/api/v1/films/{'9' * 30}")) == (422, "invalid", "film_id")
    assert refusal(script.get("/api/v1/films?limit=101&tag=%00")) == (422, "invalid", "limit", "tag")
    assert refusal(script.get("/api/v1/predictions?film=1&film=x")) == (422, "invalid", "film.1")
    assert refusal(script.put(mark)) == (405, "wrong_method")
    assert refusal(script.patch(mark, "{stars", "application/json")) == (400, "unreadable")
    assert refusal(script.patch(mark, headers={"Transfer-Encoding": "chunked"})) == (400, "unreadable")
    assert refusal(script.patch(mark, "[]", "application/json")) == (422, "invalid", "body")
    assert refusal(script.patch(mark, r'{"\ud800": 1}', "application/json"))[:2] == (422, "invalid")
    assert refusal(script.save(film, review="x" * 3_000_000)) == (413, "too_large")


@pytest.mark.parametrize(
    ("fault", "expected"), [(OperationalError, (503, "unavailable")), (KeyError, (500, "server_error"))]
)
def test_the_servers_own_fault_is_logged_and_not_shown(script, monkeypatch, caplog, fault, expected):
    def fail():
        raise fault("inner detail is locked")

    monkeypatch.setattr("moviesite.api.films.genres_in_use", fail)
    response = script.get("/api/v1/genres")

    assert refusal(response) == expected
    assert "inner detail" in caplog.text
    assert "inner detail" not in response.text
