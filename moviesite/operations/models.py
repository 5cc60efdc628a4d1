"""The jobs that the set-up page starts."""

from django.db import models

from moviesite.core.jobs import Job


class SetupJob(Job):
    language = models.CharField(max_length=10)  # of its report and its error
    report_lines = models.JSONField(default=list)

    class Meta:
        abstract = True


class CatalogueLoad(SetupJob):
    pass


class ReferenceDownload(SetupJob):
    pass
