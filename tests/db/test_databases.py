"""What differs between SQLite and PostgreSQL: writers at the same moment, NUL characters and large numbers."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection, transaction
from django.db.models import Avg, Count, Sum

from moviesite.accounts.models import Member
from moviesite.catalog.models import Authority, Film
from moviesite.db.bulk import fetch_columns, integer_columns
from moviesite.db.sql import run
from moviesite.imports.films import store_films
from moviesite.imports.rows import FilmRow, Name
from moviesite.imports.services import import_path
from moviesite.ratings.bulk import WATCHED, IncomingMark, store_marks
from moviesite.ratings.models import FilmScore, Mark
from moviesite.ratings.services import rate_film, remove_mark
from moviesite.ratings.totals import site_total
from moviesite.sources.loading import load_films
from tests.conftest import add_films, signed_in

PATIENCE = 60  # seconds, which only a failing test uses up
IS_POSTGRESQL = connection.vendor == "postgresql"
threaded = pytest.mark.django_db(transaction=True)


def at_once(*tasks):
    """Runs each on its own thread and connection, and returns their results."""
    start = threading.Barrier(len(tasks), timeout=PATIENCE)

    def work(task):
        try:
            connection.ensure_connection()
            start.wait()
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(work, tasks))


def assert_scores_match_marks():
    ratings = Mark.objects.public().rated()
    counted = ratings.values_list("film").annotate(Count("pk"), Avg("score")).order_by("film")
    stored = FilmScore.objects.order_by("film").values_list("film", "count", "mean")
    assert list(stored) == [(pk, count, pytest.approx(mean)) for pk, count, mean in counted]
    total = site_total()
    assert {"count": total.count, "points": total.points} == ratings.aggregate(count=Count("*"), points=Sum("score"))


@threaded
def test_clicks_on_one_film_at_once_make_one_mark(mei, film):
    def click(client, score):
        return client.post(f"/films/{film.pk}/mark/", {"action": "rate", "score": score}).status_code

    assert set(at_once(*(partial(click, signed_in(mei), score) for score in range(1, 7)))) == {302}

    assert mei.marks.count() == 1
    assert mei.change_counter.changes == 6
    assert_scores_match_marks()


@threaded
def test_ratings_and_imports_of_the_same_films_at_once_all_count():
    films = add_films("Heist", "Crime", 1990, first_id=100, count=6)
    members = [Member.objects.create_user(f"sleuth{number}") for number in range(3)]

    def click(member):
        for film in random.Random(member.username).sample(films, len(films)):
            rate_film(member, film, score=3)
            remove_mark(member, film)
            rate_film(member, film, score=9)

    def load(members, films):
        for moment in range(1, 6):
            store_marks(
                IncomingMark(one.pk, film.pk, WATCHED, moment, None, moment) for one in members for film in films
            )

    imports = partial(load, members, films), partial(load, members[::-1], films[::-1])
    at_once(*imports, *(partial(click, member) for member in members))

    assert list(Mark.objects.values_list("score", flat=True)) == [9] * 18
    assert_scores_match_marks()


@threaded
def test_two_imports_of_a_new_film_at_once_add_it_once():
    rows = [FilmRow(Name("Yi Yi", "一一"), 2000, (("imdb", "tt0244316"),), genres=(Name("Drama", ""),))]

    at_once(*[partial(store_films, rows)] * 4)

    assert Film.objects.get().genres.count() == 1


@threaded
def test_a_lone_write_never_lands_between_a_transactions_reads(mei):
    members = Member.objects.filter(pk=mei.pk)

    def read_twice():
        for _ in range(20):
            with transaction.atomic():
                assert len({members.get().bio for _ in range(5)}) == 1

    at_once(read_twice, lambda: [members.update(bio=str(number)) for number in range(100)])


@pytest.mark.parametrize(
    "path",
    [
        "/members/%00/",
        "/members/mei%00/diary/",
        "/static/%00",
        "/admin/catalog/film/%00/change/",
        f"/films/{10**30}/",
        f"/films/{2**63}/reviews/",
        f"/lists/{2**63}/",
    ],
)
def test_an_address_that_no_row_can_have_is_not_found(admin_client, mei, path):
    response = admin_client.get(path, follow=True)
    assert response.status_code == 404 or "Perhaps it was deleted" in response.text


def test_text_with_a_nul_matches_nothing_and_the_transaction_goes_on(mei):
    assert not Member.objects.filter(username="mei\0").exists()
    assert Member.objects.get(username__in=["\0", "mei"]) == mei


@pytest.mark.skipif(not IS_POSTGRESQL, reason="SQLite plans without statistics")
def test_the_planner_learns_of_films_as_they_are_loaded(db):
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE catalog_film CASCADE; ANALYZE catalog_film")

        load_films([FilmRow(Name(f"Film {year}", ""), year) for year in range(1950, 2000)], Authority.BUILT_IN)

        cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'catalog_film'")
        assert cursor.fetchone() == (50,)


@pytest.mark.skipif(not IS_POSTGRESQL, reason="SQLite plans without statistics")
def test_the_planner_learns_of_an_operators_films_members_and_marks(db, tmp_path):
    tables = ["catalog_film", "accounts_member", "ratings_mark"]
    run(f"TRUNCATE {', '.join(tables)} CASCADE; ANALYZE {', '.join(tables)}")
    (tmp_path / "marks.csv").write_text("member,title,year,rating\nmei,Heat,1995,4\nomar,Alien,1979,5\n")

    import_path(tmp_path / "marks.csv", scale=5)

    assert run("SELECT reltuples FROM pg_class WHERE relname = ANY(%s)", tables) == [(2,)] * 3


@pytest.mark.parametrize("nobody", [Member.objects.none(), Member.objects.filter(pk__in=[])], ids=["none", "in"])
def test_a_query_that_is_known_to_be_empty_gives_empty_columns(mei, nobody):
    assert integer_columns(nobody.values_list("pk", "namesake_number")).shape == (2, 0)
    assert fetch_columns(nobody.values_list("pk", "username")) == [[], []]
    assert integer_columns(Member.objects.filter(pk__in=nobody.values("pk")).values_list("pk")).shape == (1, 0)


def test_a_query_may_have_more_parameters_than_postgresql_can_bind(mei):
    assert (
        Member.objects.get(username__in=["mei", "100%", "\0", *map(str, range(70_000 if IS_POSTGRESQL else 2000))])
        == mei
    )


def test_a_product_of_small_numbers_does_not_overflow(db):
    assert run("SELECT %s * %s", 30_000, 30_000) == [(900_000_000,)]


@pytest.mark.skipif(not IS_POSTGRESQL, reason="SQLite's driver does it by itself")
def test_a_frequent_query_is_prepared_once(mei):
    for pk in range(5):
        Member.objects.filter(pk=pk, bio="frequent").values_list("bio").first()
    assert (
        len(run("SELECT 1 FROM pg_prepared_statements WHERE statement LIKE %s", 'SELECT "accounts_member"."bio"%')) == 1
    )
