from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html_join
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from moviesite.imports.models import Upload
from moviesite.imports.report import ImportReport
from moviesite.imports.tasks import run_upload
from recommender.admin import JobAdmin


@admin.register(Upload)
class UploadAdmin(JobAdmin[Upload]):
    list_display = ["name", "progress", "created"]

    def get_fields(self, request: HttpRequest, obj: Upload | None = None) -> list[Any]:
        return ["name", "progress", "report", "created"] if obj else ["file", "as_members", "scale", "dates"]

    def save_model(self, request: HttpRequest, obj: Upload, form: forms.ModelForm[Any], change: bool) -> None:
        obj.name, obj.language = form.cleaned_data["file"].name, get_language() or ""
        obj.save()
        transaction.on_commit(partial(run_upload, obj.pk))

    def response_add(self, request: HttpRequest, obj: Upload, post_url_continue: str | None = None) -> HttpResponse:
        return redirect("admin:imports_upload_change", obj.pk)

    @admin.display(description=_("Report"))
    def report(self, upload: Upload) -> str:
        lines = ImportReport(**upload.result).lines() if upload.result else []
        return format_html_join("", "<div>{}</div>", ([line] for line in lines))
