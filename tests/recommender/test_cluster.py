"""On a real cluster of two worker processes, all on loopback."""

import os
import signal
import socket
import sys
import time
from functools import partial
from itertools import count

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.utils.module_loading import import_string

from benchmarks.loopback import LoopbackCluster, kill
from recommender.engine import cluster
from recommender.engine.data import Marks, TrainingSet
from recommender.engine.model import train
from recommender.engine.panels import choose_panels
from recommender.engine.people import PeopleConfig, train_people
from recommender.engine.pools import Pool
from recommender.engine.ranking import pair_counts
from recommender.models import Precompute
from recommender.services.trained import current_key, current_model
from recommender.services.training import precompute
from recommender.tasks import queue_precompute
from tests.recommender.engine.ranking.sites import FILMS, NOW, random_facts, simulate

MEMBERS = 600


@pytest.fixture(scope="module")
def machines():
    with LoopbackCluster(2) as started:
        yield started


@pytest.fixture
def address(machines):
    machines.keep_workers(2)
    return machines.address


@pytest.fixture
def pool(address):
    with cluster.connect(address, 1) as pool:
        yield pool


@pytest.fixture(scope="module")
def data():
    return TrainingSet(Marks.stack(simulate(MEMBERS), simulate(100, seed=1)), MEMBERS, random_facts(FILMS), NOW)


def finished_tasks(pool):
    return pool.client.run(lambda dask_worker: dask_worker.state.executed_count)


def train_and_score(data, pool):
    """From nothing, and then from that model."""
    model = train(data, previous=train(data, pool=pool), pool=pool)
    return choose_panels(model, data.marks.block(0, MEMBERS), np.arange(MEMBERS), limit=10, pool=pool)


@pytest.fixture(scope="module")
def alone(data):
    return train_and_score(data, Pool())


def assert_same_within_rounding(found, expected):
    """Rounding can swap two that were all but tied."""
    (films, people), (expected_films, expected_people) = found, expected
    same = films.films == expected_films.films
    assert same.mean() > 0.99
    np.testing.assert_allclose(films.scores[same], expected_films.scores[same], atol=0.01)
    np.testing.assert_allclose(films.predicted[same], expected_films.predicted[same], atol=0.002)
    assert (people.others == expected_people.others).mean() > 0.99
    np.testing.assert_allclose(people.similarities, expected_people.similarities, atol=0.001)


def test_two_workers_without_django_give_the_results_of_one_process(data, alone, pool):
    before = finished_tasks(pool)

    assert_same_within_rounding(train_and_score(data, pool), alone)

    assert [after > before[worker] + 50 for worker, after in finished_tasks(pool).items()] == [True, True]
    assert not any(pool.client.run(lambda: "django" in sys.modules).values())


def test_a_large_sites_shards_and_taste_clusters_give_the_results_of_one_process(data, pool, monkeypatch):
    monkeypatch.setattr(pair_counts, "MARKS_PER_SHARD", 9000)
    config = PeopleConfig(fewest_candidate_ratings=9000)
    monkeypatch.setattr("recommender.engine.model.train_people", partial(train_people, config=config))

    assert_same_within_rounding(train_and_score(data, pool), train_and_score(data, Pool()))


@pytest.mark.parametrize(("work", "calls"), [("redraw_members", 40), ("_choose_on_shard", 1)])
def test_a_worker_that_is_killed_midway_changes_nothing(data, alone, machines, pool, monkeypatch, work, calls):
    submit, seen = pool.submit, count()

    def submit_and_kill(name, *arguments):
        held = submit(name, *arguments)
        if name == work and next(seen) == calls:
            kill(machines.workers[0])
        return held

    monkeypatch.setattr(pool, "submit", submit_and_kill)

    assert_same_within_rounding(train_and_score(data, pool), alone)
    assert len(pool.client.nthreads()) == 1


def test_the_command_stores_the_same_panels_from_a_cluster(club, address, monkeypatch):
    monkeypatch.setattr("recommender.services.training.starting_point", lambda *_: None)
    precompute()
    key, expected = current_key(), current_model().panels

    call_command("precompute_recommendations", "--scheduler", address)

    assert current_key() != key
    panels = current_model().panels
    assert_same_within_rounding((panels.films, panels.people), (expected.films, expected.people))


def test_the_background_trainer_uses_the_sites_scheduler(club, pool, address, settings):
    settings.SCHEDULER, key, before = address, current_key(), finished_tasks(pool)

    queue_precompute()

    assert current_key() != key
    assert finished_tasks(pool) != before


def assert_refused(address, message):
    key = current_key()
    with pytest.raises(CommandError, match=message):
        call_command("precompute_recommendations", "--scheduler", address)
    assert current_key() == key
    assert current_model() is not None
    assert "The model in use is unchanged" in Precompute.objects.latest("pk").error


@pytest.mark.parametrize("spelling", ["tcp://127.0.0.1:{}", "127.0.0.1:{}", "http://127.0.0.1:{}", "127.0.0.1:x{}"])
def test_an_unreachable_scheduler_leaves_the_last_model_serving(club, monkeypatch, spelling):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert_refused(spelling.format(deaf.getsockname()[1]), "No Dask scheduler answers at")


def test_a_server_that_is_no_scheduler_is_refused(club, fake_server, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)

    assert_refused(fake_server.url.replace("http", "tcp").rstrip("/"), "No Dask scheduler answers at")


def test_a_workers_address_is_not_taken_for_the_schedulers(club, pool):
    assert_refused(pool.slots[0], "it is a Worker")


def test_a_cluster_with_no_workers_is_not_waited_for_for_ever(club, monkeypatch):
    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 0.3)
    with LoopbackCluster(0) as started:
        assert_refused(started.address, "no worker")


@pytest.mark.parametrize(("loss", "message"), [("scheduler", "was lost"), ("workers", "no worker")])
def test_losing_the_scheduler_or_every_worker_midway_is_a_clear_error(club, monkeypatch, loss, message):
    for limit in ("CONNECT_SECONDS", "WORKERLESS_SECONDS", "LOOK_SECONDS"):
        monkeypatch.setattr(cluster, limit, 1)
    with LoopbackCluster(1) as started:

        def lose_it_and_choose(*arguments, **named):
            kill(started.scheduler if loss == "scheduler" else started.workers[0])
            return choose_panels(*arguments, **named)

        monkeypatch.setattr("recommender.services.training.choose_panels", lose_it_and_choose)
        assert_refused(started.address, message)


@pytest.mark.parametrize("step", ["recommender.engine.cluster.check_versions", "recommender.engine.cluster.wait"])
def test_a_scheduler_that_freezes_midway_is_given_up(club, monkeypatch, step):
    for limit, seconds in {"CONNECT_SECONDS": 2, "SILENT_SECONDS": 3, "LOOK_SECONDS": 0.2}.items():
        monkeypatch.setattr(cluster, limit, seconds)
    go_on = import_string(step)
    with LoopbackCluster(1) as started:

        def freeze_it_and_go_on(*arguments, **named):
            started.scheduler.send_signal(signal.SIGSTOP)
            return go_on(*arguments, **named)

        monkeypatch.setattr(step, freeze_it_and_go_on)
        assert_refused(started.address, "has not answered for 3 seconds")


def test_a_task_may_take_longer_than_a_scheduler_may_be_silent(pool, monkeypatch):
    monkeypatch.setattr(cluster, "SILENT_SECONDS", 1)
    monkeypatch.setattr(cluster, "LOOK_SECONDS", 0.1)

    assert list(pool.client.run(time.sleep, 1.5).values()) == [None, None]


def test_a_worker_with_another_version_is_named(club, address, monkeypatch):
    first_process = os.getpid()
    monkeypatch.setattr(cluster, "fingerprint", lambda: os.getpid() == first_process)

    assert_refused(address, r"Another version of moviesite is installed on the scheduler, tcp://127\.0\.0\.1")


def test_a_site_without_the_extra_is_told_how_to_get_it(db, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)

    with pytest.raises(CommandError, match="`cluster` extra"):
        call_command("precompute_recommendations", "--scheduler", "tcp://127.0.0.1:1")
