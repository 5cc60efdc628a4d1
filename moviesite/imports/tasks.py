"""What the background worker does for imports."""

from contextlib import suppress
from pathlib import Path

from django.utils import translation
from huey.contrib.djhuey import db_task, on_startup

from moviesite.errors import InputError
from moviesite.imports.models import Upload
from moviesite.imports.readers.cells import DateOrder
from moviesite.imports.services import import_path
from recommender.tasks import queue_precompute


@db_task()
def run_upload(job_id: int) -> None:
    upload = Upload.objects.filter(pk=job_id, state__in=Upload.UNFINISHED).first()
    if upload is None:
        return
    try:
        with suppress(InputError), translation.override(upload.language), upload.running():
            report = import_path(
                Path(upload.file.path),
                name=upload.name,
                as_members=upload.as_members,
                scale=upload.scale,
                dates=DateOrder(upload.dates) if upload.dates else None,
            )
            upload.update(result=vars(report))
            if report.changed_anything:
                queue_precompute()
    finally:
        if upload.state not in Upload.UNFINISHED:
            upload.file.delete()


@on_startup()
def resume_uploads() -> None:
    for upload in Upload.objects.filter(state__in=Upload.UNFINISHED).order_by("pk"):
        run_upload(upload.pk)
