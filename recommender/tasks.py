"""What the background worker does for the recommender."""

from contextlib import suppress

from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task, on_startup

from moviesite.errors import InputError
from recommender.models import Evaluation, Precompute
from recommender.services.evaluation import evaluate_site
from recommender.services.schedule import is_precompute_due
from recommender.services.training import precompute


def queue_precompute() -> None:
    job = Precompute.objects.filter(state=Precompute.State.QUEUED).first() or Precompute.objects.create()
    run_precompute(job.pk)


def queue_evaluation() -> None:
    job = Evaluation.objects.filter(state=Evaluation.State.QUEUED).first() or Evaluation.objects.create()
    run_evaluation(job.pk)


@db_task()
def run_precompute(job_id: int) -> None:
    if job := Precompute.objects.filter(pk=job_id, state=Precompute.State.QUEUED).first():
        with suppress(InputError):  # The job's row has the message.
            precompute(job)


@db_task()
def run_evaluation(job_id: int) -> None:
    if job := Evaluation.objects.filter(pk=job_id, state__in=Evaluation.UNFINISHED).first():
        with suppress(InputError):
            evaluate_site(job)


@db_periodic_task(crontab(minute="*"), expires=60)
def precompute_if_due() -> None:
    if is_precompute_due():
        queue_precompute()


@on_startup()
def resume_jobs() -> None:
    if Precompute.objects.filter(state__in=Precompute.UNFINISHED).exists() or is_precompute_due():
        queue_precompute()
    for job in Evaluation.objects.filter(state__in=Evaluation.UNFINISHED):
        run_evaluation(job.pk)
