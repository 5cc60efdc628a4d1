import pytest
from django.db import OperationalError
from django.utils import timezone

from moviesite.core import locks
from moviesite.core.jobs import MOST_INTERRUPTIONS
from recommender import tasks
from recommender.models import Precompute


def test_a_job_that_someone_is_working_on_is_left_to_them(db):
    job = Precompute.objects.create()
    assert Precompute.unattended() == [job]
    with job.running():
        assert Precompute.unattended() == []
    assert not locks.lock_file(job.lock_name).exists()


def test_a_job_that_keeps_being_killed_gives_up_and_says_why(db):
    Precompute.objects.create(state="running", started=timezone.now(), interruptions=MOST_INTERRUPTIONS - 1)
    tasks.resume_jobs()
    assert "too little memory" in Precompute.objects.get(state="failed").error
    assert Precompute.objects.count() == 1


def test_a_job_whose_end_cannot_be_stored_stays_unfinished(db, monkeypatch):
    def fail(**options):
        raise OperationalError("database or disk is full")

    job = Precompute.objects.create()
    with pytest.raises(OperationalError), job.running():
        monkeypatch.setattr(job, "save", fail)
    assert (job.state, Precompute.unattended()) == ("running", [job])
