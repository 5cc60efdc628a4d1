"""What the background worker does for imports."""

from datetime import timedelta
from pathlib import Path

from django.utils import timezone
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task, on_startup

from moviesite.imports.contributions.dropping import drop_all_unused
from moviesite.imports.form_errors import worded_for_the_form
from moviesite.imports.members.importing import import_upload
from moviesite.imports.members.undoing import undo
from moviesite.imports.models import CONFIRM, HistoryImport, Upload
from moviesite.imports.preview import preview
from moviesite.imports.services import read_path, store
from recommender.services.schedule import is_precompute_due
from recommender.tasks import queue_precompute

LONGEST_WAIT_FOR_AN_ANSWER = timedelta(days=1)
SOMEONE_IS_WAITING = 10


@db_task(priority=SOMEONE_IS_WAITING)
def run_import(job_id: int) -> None:
    job = HistoryImport.objects.filter(pk=job_id, state__in=HistoryImport.UNFINISHED).first()
    if job is None:
        return
    with job.working():
        (undo if job.undone else import_upload)(job)
    # Suggestions follow the new marks at once. Only films that the model lacks have to wait for this.
    if job.result and is_precompute_due():
        queue_precompute()


@db_task()
def run_upload(job_id: int) -> None:
    upload = Upload.objects.filter(pk=job_id, state__in=Upload.UNFINISHED).first()
    if upload is None:
        return
    with upload.working(), worded_for_the_form(upload.name):
        path = Path(upload.file.path)
        data = read_path(
            path, upload.name, scale=upload.scale, dates=upload.date_order, encoding=upload.chosen_encoding
        )
        if upload.preview is None or upload.question:
            upload.update(preview=vars(preview(data, as_members=upload.as_members)), question=CONFIRM)
            return
        report = store(data, upload.name, as_members=upload.as_members)
        upload.update(result=vars(report))
        if report.changed_anything:
            queue_precompute()


@db_periodic_task(crontab(minute="0"), expires=3600)
def forget_unanswered() -> None:
    for model in (HistoryImport, Upload):
        old = model.objects.filter(created__lt=timezone.now() - LONGEST_WAIT_FOR_AN_ANSWER)
        old.exclude(question="").exclude(state__in=model.UNFINISHED).delete()


drop_unused_films = db_periodic_task(crontab(minute="*/10"), expires=600)(drop_all_unused)


@on_startup()
def resume_imports() -> None:
    for model, run in ((HistoryImport, run_import), (Upload, run_upload)):
        for job in model.unattended():
            run(job.pk)


# A command may be killed, or a request between storing a job and queueing it, while the worker lives on.
resume_every_minute = db_periodic_task(crontab(minute="*"), expires=60)(resume_imports)
