from datetime import timedelta
from unittest import mock

import numpy as np
import pytest
from django.db.models import F

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.ratings.services import rate_film, remove_mark, set_privacy, wish_for
from recommender import tasks
from recommender.engine import storage
from recommender.models import Precompute
from recommender.services import training
from recommender.services.changes import ChangeCounts, Snapshot
from recommender.services.schedule import is_precompute_due
from recommender.services.trained import current_key, current_model, models_folder
from recommender.services.training import precompute, read_site, starting_point


@pytest.fixture
def rested(club):
    Precompute.objects.update(started=F("started") - timedelta(hours=1), finished=F("finished") - timedelta(hours=1))


def starts_cold():
    return starting_point(current_model(), read_site(current_model())) is None


def test_a_new_model_replaces_the_old_one(club):
    job = precompute()
    assert [folder.name for folder in models_folder().iterdir()] == [job.key.hex]


def test_a_failed_precompute_says_why_and_leaves_the_last_model(club, monkeypatch):
    def full_disk(*args, **kwargs):
        raise OSError(28, "No space left on device")

    [before] = models_folder().iterdir()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        precompute()

    assert "No space left" in Precompute.objects.get(state=Precompute.State.FAILED).error
    assert current_model() is not None
    assert list(models_folder().iterdir()) == [before]


def test_a_killed_precompute_is_taken_up_when_the_worker_starts(db):
    killed = Precompute.objects.create(state=Precompute.State.RUNNING)
    tasks.resume_jobs()
    killed.refresh_from_db()
    assert killed.state == Precompute.State.DONE
    assert current_model() is not None


def test_new_marks_and_films_go_on_from_the_last_model(club, mei, film):
    rate_film(mei, film, score=8)
    assert not starts_cold()


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda member: set_privacy(member, member.marks.first().film, private=True),
        lambda member: Member.objects.filter(pk=member.pk).update(opted_out=True),
        lambda member: member.delete(),
    ],
)
def test_a_withdrawal_makes_the_worker_start_cold_at_once(club, withdraw):
    withdraw(club.crime_fans[0])
    assert is_precompute_due()
    assert starts_cold()


def test_the_worker_retrains_once_enough_has_changed(club, rested, mei):
    tasks.resume_every_minute.call_local()
    rate_film(mei, club.crime[0], score=8, private=True)
    tasks.resume_every_minute.call_local()
    assert Precompute.objects.count() == 1

    rate_film(mei, club.crime[1], score=8)
    tasks.resume_every_minute.call_local()
    assert mei.pk in current_model().people_ids


@pytest.mark.parametrize("seed", range(5))
def test_a_snapshot_brought_up_to_date_equals_a_fresh_one(club, mei, film, seed):
    rng, members, films = np.random.default_rng(seed), [mei, *club.crime_fans[:4]], [film, *club.crime[:6]]
    changes = [
        lambda member, film: rate_film(member, film, score=int(rng.integers(1, 11))),
        lambda member, film: wish_for(member, film),
        lambda member, film: set_privacy(member, film, private=bool(rng.integers(2))),
        remove_mark,
    ]
    for _ in range(25):
        changes[rng.integers(4)](members[rng.integers(5)], films[rng.integers(7)])
    Film.objects.filter(pk=club.cartoons[seed].pk).delete()
    club.cartoon_fans[seed].delete()

    patched, fresh = (
        Snapshot.take(ChangeCounts.read(), current_model().snapshot),
        Snapshot.take(ChangeCounts.read(), None),
    )
    for (name, array), (_, expected) in zip(storage.leaves(patched), storage.leaves(fresh), strict=True):
        assert np.array_equal(array, expected), name


@pytest.mark.parametrize("failing", ["train", "choose_panels", "warm_up_model"])
def test_a_failed_warm_start_is_tried_again_cold(club, caplog, failing):
    real = getattr(training, failing)
    with (
        mock.patch.object(training, "train", wraps=training.train) as train,
        mock.patch.object(training, failing, wraps=real, side_effect=[ValueError("shapes"), mock.DEFAULT]) as failed,
    ):
        job = precompute()

    attempts = (failed if failing == "train" else train).call_args_list
    assert [call.kwargs["previous"] is None for call in attempts] == [False, True]
    assert current_key() == job.key
    assert "ValueError: shapes" in caplog.text


def test_a_failed_cold_start_is_reported_and_not_repeated(db):
    failing = mock.patch.object(training, "train", side_effect=ValueError("shapes"))
    with failing as train, pytest.raises(ValueError, match="shapes"):
        precompute()

    assert train.call_count == 1
    assert Precompute.objects.get().error == "ValueError: shapes"
