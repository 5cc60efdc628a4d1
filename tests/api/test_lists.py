import time
from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from moviesite.accounts.services import block
from moviesite.catalog.models import Country
from moviesite.catalog.posters.storage import FROM_TMDB
from recommender.services import reasons
from tests.api.conftest import Script
from tests.conftest import DAY

METHODS = ["auto", "pearson", "cosine", "item"]
LISTS = [
    "search?q=heist",
    "films?order=best",
    "genres?",
    "countries?",
    "marks?",
    *(f"suggestions/{panel}?method={method}" for panel in ("films", "people") for method in METHODS),
]


@pytest.fixture
def fan(club):
    return Script(club.crime_fans[0])


def ids(films):
    return [film["id"] for film in films]


def test_names_follow_accept_language_before_the_members_choice(script, mei, film):
    mei.language = "zh-hans"
    mei.save()

    def title(**headers):
        return script.get(f"/api/v1/films/{film.pk}", headers=headers).json()["title"]

    assert title(accept_language="en-GB") == "In the Mood for Love"
    assert title(accept_language="zh-CN") == title() == "花样年华"


def test_a_film_has_facts_ids_a_score_and_similar_films(club, visitor):
    film = max(club.crime, key=lambda film: film.marks.count())
    shown, scores = visitor.read(f"films/{film.pk}"), [mark.score for mark in film.marks.all()]

    assert shown["ids"] == {"imdb": [film.outside_ids.get().value]}
    assert [genre["name"] for genre in shown["genres"]] == ["Crime"]
    assert shown["site_score"] == {"mean": pytest.approx(sum(scores) / len(scores)), "count": len(scores)}
    assert "Heist" in shown["similar"][0]["title"]
    assert ids(visitor.items("search", q=shown["ids"]["imdb"][0])) == [film.pk]


def test_films_are_those_of_the_explore_page(club, fan):
    fan.force_login(club.crime_fans[0])
    crime = club.crime[0].genres.get().pk
    for query in ({"order": "newest"}, {"genre": crime, "unseen": "true"}, {"decade": 2010, "order": "best"}):
        on_page = [card.film.pk for card in fan.get("/films/", query).context["cards"]]
        assert ids(fan.items("films", **query)) == on_page != []


def test_every_list_is_paged_and_costs_the_same_for_one_row_as_for_many(club, fan):
    club.crime[0].countries.add(*(Country.objects.create(name_en=name) for name in ("Chad", "Peru")))

    def fetch(address):
        with CaptureQueriesContext(connection) as queries:
            return fan.get(address).json(), len(queries)

    for path in LISTS:
        fan.get(f"/api/v1/{path}")
        (first, few), (whole, many) = (fetch(f"/api/v1/{path}&limit={limit}") for limit in (1, 100))
        assert (few, whole["next"]) == (many, None), path
        paged = first["items"] + fan.get(first["next"]).json()["items"]
        # Which favourites are the rarest depends on who else is shown.
        assert [item | {"both_love": 0} for item in paged] == [item | {"both_love": 0} for item in whole["items"][:2]]
    costs = [fetch("/api/v1/predictions?" + "&".join(f"film={f.pk}" for f in club.crime[:n]))[1] for n in (1, 20)]
    assert costs[0] == costs[1]


@pytest.mark.parametrize("method", METHODS)
def test_panels_and_predictions_agree_with_the_command(club, fan, run, method):
    films, people = (
        run("recommend", "sleuth0", "--method", method, "--limit", 10, "--format", "csv", *more).rows
        for more in ([], ["--people"])
    )
    picks = fan.items("suggestions/films", method=method, limit=10)
    predictions = fan.items("predictions", method=method, film=ids(pick["film"] for pick in picks))

    assert [pick["film"]["title"] for pick in picks] == [row["title"] for row in films] != []
    assert [pick["reason"] for pick in picks] == [row["reason"] for row in films]
    assert [one["predicted"] for one in predictions] == pytest.approx([float(row["predicted"]) for row in films], 1e-4)
    matches = fan.items("suggestions/people", method=method, limit=10)
    assert [match["member"]["username"] for match in matches] == [row["other"] for row in people]


def test_reasons_do_not_depend_on_paging_and_stop_at_the_end_of_the_page(fan):
    whole = fan.items("suggestions/films")
    with mock.patch.object(reasons, "explain", wraps=reasons.explain) as explain:
        assert fan.items("suggestions/films", offset=4, limit=3) == whole[4:7]

    assert explain.call_args.args[2].shape == (1, 7)


def test_panels_keep_to_filters_and_blocks(club, fan):
    closest = fan.items("suggestions/people")[0]["member"]["username"]
    block(next(member for member in club.crime_fans if member.username == closest), club.crime_fans[0])
    wished = fan.items("suggestions/films")[-1]["film"]["id"]
    fan.patch(f"/api/v1/marks/{wished}", {"status": "wish"}, "application/json")

    for method in METHODS:
        assert closest not in [match["member"]["username"] for match in fan.items("suggestions/people", method=method)]
    assert {pick["film"]["year"] // 10 for pick in fan.items("suggestions/films", decade=2010)} == {201}
    assert ids(pick["film"] for pick in fan.items("suggestions/films", wished="true")) == [wished]


def test_a_site_with_no_model_still_answers(script, film):
    assert [script.get(f"/api/v1/{path}").status_code for path in LISTS] == [200] * len(LISTS)
    assert [script.items("predictions", film=film.pk, method=method)[0]["predicted"] for method in METHODS] == [
        None
    ] * 4


@pytest.mark.parametrize(("key", "days", "is_named"), [("key", 1, True), ("key", 181, False), ("", 1, False)])
def test_a_poster_from_tmdb_is_named_only_while_it_may_be_shown(visitor, film, settings, key, days, is_named):
    settings.TMDB_KEY = key
    film.poster = f"{FROM_TMDB}{int(time.time()) - days * DAY}-0123456789ab"
    film.save()

    assert (visitor.read(f"films/{film.pk}")["poster"] is not None) == is_named
