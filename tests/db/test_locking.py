"""Who waits for whom, and that nothing is miscounted when nobody does."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial

import pytest
from django.db import OperationalError, connection, transaction
from django.db.models import Sum

from moviesite.accounts.deletion import delete_members
from moviesite.accounts.models import Member
from moviesite.accounts.tokens import make_token
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.db.locking import locked_rows, require_site_lock, row, with_locks
from moviesite.db.sql import run
from moviesite.merging.films import merge_films
from moviesite.ratings.bulk import WATCHED, IncomingMark, store_marks
from moviesite.ratings.models import ChangeCounter, FilmScore, Mark, SiteTotal
from moviesite.ratings.reviews import vote
from moviesite.ratings.scores import PRIOR_TOLERANCE, recount_if_behind
from moviesite.ratings.services import rate_film, remove_mark, set_privacy
from moviesite.ratings.totals import site_total
from moviesite.ratings.writing import add_review
from recommender.services.changes import ChangeCounts
from tests.conftest import add_films, signed_in
from tests.db.test_databases import PATIENCE, assert_scores_match_marks, at_once

pytestmark = pytest.mark.django_db(transaction=True)
only_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer")


class Model:
    """Something for the recommender's caches to belong to."""


@pytest.fixture
def films():
    return add_films("Heist", "Crime", 1990, first_id=100, count=6)


@contextmanager
def elsewhere(task):
    """Runs it on another connection, and gives its future."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(at_once, task)


@contextmanager
def uncommitted_rating(member, film, score=8):
    has_rated, may_commit = threading.Event(), threading.Event()

    def rate():
        rate_film(member, film, score=score)
        has_rated.set()
        may_commit.wait(PATIENCE)

    with elsewhere(partial(with_locks, [row(Member, member.pk), row(Film, film.pk)], rate)) as rating:
        try:
            assert has_rated.wait(PATIENCE)
            yield
            assert not rating.done()
        finally:
            may_commit.set()
        rating.result()


def has_to_wait(future):
    while not future.done():
        if run("SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"):
            return True
    future.result()
    return False


@pytest.fixture
def rated(films, mei):
    """Another rating of 8 leaves the site's mean where it is."""
    return rate_film(mei, films[5], score=8)


@only_postgresql
def test_a_members_open_transaction_holds_up_none_of_anothers_clicks(films, rated, mei, omar):
    review, client, token = add_review(rated, "Taut"), signed_in(omar), make_token(omar, "script")

    def click():
        for fields in {"action": "rate", "score": 2}, {"action": "wish"}, {"action": "skip"}, {"action": "hide"}:
            assert client.post(f"/films/{films[1].pk}/mark/", fields).status_code == 302
        headers = {"Authorization": f"Bearer {token}"}
        reply = client.patch(f"/api/v1/marks/{films[2].pk}", {"stars": 1}, "application/json", headers=headers)
        assert reply.status_code == 201
        vote(omar, review, useful=True)

    with uncommitted_rating(mei, films[0]), elsewhere(click) as clicks:
        assert not has_to_wait(clicks)

    assert (omar.marks.rated().count(), review.votes.count()) == (2, 1)
    assert_scores_match_marks()


@only_postgresql
@pytest.mark.parametrize("rival", ["same film", "same member", "transaction", "lone write", "listing"])
def test_whatever_shares_something_with_an_open_rating_waits_for_it(films, rated, mei, omar, rival):
    Film.objects.filter(pk=films[2].pk).update(origin=Film.Origin.IMPORT, listed=False, added_by=omar)
    task = {
        "same film": partial(rate_film, omar, films[0], score=8),
        "same member": partial(rate_film, mei, films[1], score=8),
        "transaction": transaction.atomic(Film.objects.count),
        "lone write": partial(Member.objects.update, bio="Hello"),
        "listing": partial(rate_film, omar, films[2], score=8),
    }[rival]

    with ThreadPoolExecutor(1) as pool:
        with uncommitted_rating(mei, films[0]):
            waiting = pool.submit(at_once, task)
            assert has_to_wait(waiting)
        waiting.result()

    assert_scores_match_marks()
    assert Film.objects.get(pk=films[2].pk).listed == (rival == "listing")


@only_postgresql
def test_two_that_find_they_need_the_sites_lock_do_not_deadlock(mei, omar):
    both_inside = threading.Barrier(2, timeout=PATIENCE)

    def add_a_letter():
        if locked_rows() is not None:
            both_inside.wait()
        require_site_lock()
        Member.objects.filter(pk=mei.pk).update(bio=Member.objects.get(pk=mei.pk).bio + "x")

    at_once(*(partial(with_locks, [row(Member, one.pk)], add_a_letter) for one in (mei, omar)))

    assert Member.objects.get(pk=mei.pk).bio == "xx"


@only_postgresql
def test_a_wait_that_times_out_leaves_the_connection_usable(films, rated, mei, monkeypatch):
    with uncommitted_rating(mei, films[0]):
        monkeypatch.setattr("moviesite.db.postgresql.base.BEGIN", "BEGIN; SET LOCAL lock_timeout = '1ms'")
        with pytest.raises(OperationalError, match="lock timeout"):
            Member.objects.update(bio="Hello")
        assert Member.objects.get().bio == ""


@only_postgresql
@pytest.mark.parametrize("usual_delay", [0, 10**9])
def test_a_change_that_commits_after_a_later_one_is_still_noticed(films, rated, mei, omar, monkeypatch, usual_delay):
    monkeypatch.setattr("recommender.services.changes.USUAL_DELAY", usual_delay)
    model = Model()
    with uncommitted_rating(mei, films[0]):
        rate_film(omar, films[1], score=8)
        assert ChangeCounts.current(model).public_changes.tolist() == [1, 1]
    assert ChangeCounts.current(model).public_changes.tolist() == [2, 1]


@only_postgresql
def test_a_prior_that_could_not_be_renewed_at_once_is_renewed_later(films, rated, mei, omar):
    with uncommitted_rating(mei, films[0]):
        rate_film(omar, films[1], score=2)
    assert (site_total().prior, SiteTotal.objects.count()) == (8, 2)

    recount_if_behind()

    assert SiteTotal.objects.values_list("count", "points", "prior").get() == (3, 18, 6)


def test_scores_and_counters_equal_a_recount_after_raters_race_a_merge_deletions_and_an_import(films):
    members = [Member.objects.create_user(f"sleuth{number}") for number in range(6)]
    *raters, leaver, importer = members
    model, halfway = Model(), threading.Event()

    def click(member):
        rng, changes = random.Random(member.username), 0
        for step in range(30):
            if step == 10:
                halfway.set()
            film = rng.choice(films)
            with suppress(InputError):  # The film or the member has just been deleted.
                rate_film(member, film, score=rng.randint(1, 10))
                changes += 1
            rng.choice([partial(set_privacy, private=rng.random() < 0.5), remove_mark, lambda *_: None])(member, film)
            ChangeCounts.current(model)
        return changes

    def later(task):
        return lambda: halfway.wait(PATIENCE) and task()

    imported = [IncomingMark(importer.pk, film.pk, WATCHED, 7, None, 1) for film in films[3:]]
    *changes, _leaver, _merge, _film, _member, _import = at_once(
        *(partial(click, member) for member in [*raters, leaver]),
        later(partial(merge_films, films[0], films[1])),
        later(transaction.atomic(Film.objects.filter(pk=films[2].pk).delete)),
        later(partial(delete_members, Member.objects.filter(pk=leaver.pk))),
        later(partial(store_marks, imported)),
    )

    assert (Film.objects.count(), Member.objects.count(), importer.marks.count()) == (4, 5, 3)
    assert_scores_match_marks()
    counted = ChangeCounter.objects.filter(member__in=raters).order_by("member").values_list("changes", flat=True)
    assert all(stored >= made for stored, made in zip(counted, changes, strict=True))
    cached, read = ChangeCounts.current(model), ChangeCounts.read()
    assert {name: list(column) for name, column in vars(cached).items()} == {
        name: list(column) for name, column in vars(read).items()
    }
    recount_if_behind()
    prior, total = site_total().prior, site_total()
    assert prior == pytest.approx(total.points / total.count, abs=PRIOR_TOLERANCE)
    for score in FilmScore.objects.all():
        assert score.bayesian_mean == pytest.approx((score.count * score.mean + 10 * prior) / (score.count + 10))


def test_racing_raters_lose_no_count(films):
    members = [Member.objects.create_user(f"sleuth{number}") for number in range(3)]

    def click(member, seed):
        rng = random.Random(seed)
        for _ in range(15):
            rate_film(member, rng.choice(films), score=rng.randint(1, 10))

    at_once(*(partial(click, member, seed) for seed, member in enumerate(members * 2)))

    assert list(ChangeCounter.objects.values_list("changes", "public_changes")) == [(30, 30)] * 3
    assert FilmScore.objects.aggregate(all=Sum("count"))["all"] == Mark.objects.count()
    assert_scores_match_marks()
