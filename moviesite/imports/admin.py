from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.html import format_html_join
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from moviesite.imports.contributions import admin as contributions_admin  # noqa: F401 (Django looks only here)
from moviesite.imports.models import Upload
from moviesite.imports.report import ImportReport
from moviesite.imports.tasks import run_upload
from recommender.admin import JobAdmin

WHAT_TO_GIVE = _("A MovieLens or MovieTweetings zip, or a table (CSV or xlsx) of films or of members' marks.")


@admin.register(Upload)
class UploadAdmin(JobAdmin[Upload]):
    list_display = ["name", "progress", "created"]

    def get_fields(self, request: HttpRequest, obj: Upload | None = None) -> list[Any]:
        if obj:
            return ["name", "progress", "report", "created"]
        return ["file", "as_members", "scale", "dates", "encoding"]

    def get_form(self, *args: Any, **kwargs: Any) -> type[forms.ModelForm[Upload]]:
        return super().get_form(*args, help_texts={"file": WHAT_TO_GIVE}, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.answer_view))
        return [path("<int:upload_id>/answer/", view, name="imports_upload_answer"), *super().get_urls()]

    def answer_view(self, request: HttpRequest, upload_id: int) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        upload = get_object_or_404(Upload, pk=upload_id)
        if "cancel" in request.POST:
            if upload.question:
                upload.delete()
            return redirect("admin:imports_upload_changelist")
        if upload.answer():
            transaction.on_commit(partial(run_upload, upload.pk))
        return redirect("admin:imports_upload_change", upload.pk)

    @admin.display(description=_("State"))
    def progress(self, job: Upload) -> str:
        return gettext("Waiting for you to confirm") if job.question else super().progress(job)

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
