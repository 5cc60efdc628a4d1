"""What the worker does for the set-up page."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction
from django.utils import translation
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task, on_startup

from moviesite.core.errors import InputError
from moviesite.imports.services import import_path
from moviesite.operations.models import CatalogueLoad, ReferenceDownload, SetupJob
from moviesite.operations.setup import grouplens
from moviesite.sources.builtin import load_built_in
from recommender.tasks import queue_precompute


@contextmanager
def working(job: SetupJob) -> Iterator[None]:
    with suppress(InputError), translation.override(job.language), job.running():  # The job's row has the message.
        yield
        queue_precompute()


@db_task()
def load_catalogue(job_id: int) -> None:
    if job := CatalogueLoad.objects.filter(pk=job_id, state__in=SetupJob.UNFINISHED).first():
        with working(job):
            loaded = load_built_in(lambda done, total: job.update(done=done / total))
            job.update(report_lines=loaded.lines())


@db_task()
def download_references(job_id: int) -> None:
    if job := ReferenceDownload.objects.filter(pk=job_id, state__in=SetupJob.UNFINISHED).first():
        with working(job), TemporaryDirectory() as folder:
            # The import is the second half of the work.
            path = grouplens.download(Path(folder), lambda share: job.update(done=share / 2))
            job.update(report_lines=list(import_path(path).lines()))


TASKS = {CatalogueLoad: load_catalogue, ReferenceDownload: download_references}


@transaction.atomic
def start(model: type[CatalogueLoad | ReferenceDownload]) -> None:
    """Does nothing while such a job is unfinished."""
    if not model.objects.filter(state__in=SetupJob.UNFINISHED).exists():
        job = model.objects.create(language=translation.get_language() or "")
        transaction.on_commit(partial(TASKS[model], job.pk))


@on_startup()
def resume_setup_jobs() -> None:
    for model, run in TASKS.items():
        for job in model.unattended():
            run(job.pk)


resume_every_minute = db_periodic_task(crontab(minute="*"), expires=60)(resume_setup_jobs)
