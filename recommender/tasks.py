"""What the trainer, a background process, does."""

from contextlib import suppress

from huey import crontab
from huey.contrib.djhuey import close_db

from moviesite.core.errors import InputError
from recommender.models import Evaluation, Precompute
from recommender.queues import trainer
from recommender.services.evaluation import evaluate_site
from recommender.services.schedule import is_precompute_due
from recommender.services.training import precompute


def queue_precompute() -> None:
    job = Precompute.objects.filter(state=Precompute.State.QUEUED).first() or Precompute.objects.create()
    run_precompute(job.pk)


def queue_evaluation() -> None:
    job = Evaluation.objects.filter(state=Evaluation.State.QUEUED).first() or Evaluation.objects.create()
    run_evaluation(job.pk)


@trainer.task()
@close_db
def run_precompute(job_id: int) -> None:
    if job := Precompute.objects.filter(pk=job_id, state__in=Precompute.UNFINISHED).first():
        with suppress(InputError):  # The job's row has the message.
            precompute(job)


@trainer.task()
@close_db
def run_evaluation(job_id: int) -> None:
    if job := Evaluation.objects.filter(pk=job_id, state__in=Evaluation.UNFINISHED).first():
        with suppress(InputError):
            evaluate_site(job)


@trainer.on_startup()
def resume_jobs() -> None:
    for model, run in ((Precompute, run_precompute), (Evaluation, run_evaluation)):
        for job in model.unattended():
            run(job.pk)
    if not Precompute.objects.filter(state__in=Precompute.UNFINISHED).exists() and is_precompute_due():
        queue_precompute()


# A command may be killed, or a request between storing a job and queueing it, while the trainer lives on.
resume_every_minute = trainer.periodic_task(crontab(minute="*"), expires=60)(close_db(resume_jobs))
