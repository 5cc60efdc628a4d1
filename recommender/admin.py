from typing import Any, TypeVar

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from moviesite.core.jobs import Job
from recommender.models import Evaluation, Precompute, ReferenceSet
from recommender.services.changes import ChangeCounts
from recommender.services.evaluation import replay_scores, replay_summary, stored_scores
from recommender.services.reference import remove_reference_set
from recommender.services.schedule import changes_since
from recommender.services.trained import current_model
from recommender.tasks import queue_evaluation, queue_precompute

J = TypeVar("J", bound=Job)


class JobAdmin(admin.ModelAdmin[J]):
    """A job is never edited, and its pages reload until it ends."""

    ordering = ["-pk"]
    actions = None

    def has_change_permission(self, request: HttpRequest, obj: J | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: J | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return self.reloading(super().changelist_view(request, extra_context))

    def change_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.reloading(super().change_view(request, *args, **kwargs))

    def reloading(self, response: HttpResponse) -> HttpResponse:
        if self.model._default_manager.filter(state__in=Job.UNFINISHED).exists():
            response["Refresh"] = "2"
        return response

    @admin.display(description=_("State"))
    def progress(self, job: J) -> str:
        if job.state == Job.State.RUNNING:
            return format_html('<progress value="{}"></progress> {}', job.done, job.step and gettext(job.step))
        if job.state == Job.State.DONE:
            return gettext("Done in %(seconds).1f s") % {"seconds": job.seconds}
        return f"{job.get_state_display()}: {gettext(job.error)}" if job.error else job.get_state_display()


class RunAdmin(JobAdmin[J]):
    """Adding one means running it."""

    list_display_links = None

    def queue(self) -> None:
        raise NotImplementedError

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if request.method == "POST":
            self.queue()
        return redirect(f"admin:recommender_{self.opts.model_name}_changelist")


@admin.register(Precompute)
class PrecomputeAdmin(RunAdmin[Precompute]):
    list_display = ["created", "progress", "members", "films", "marks", "reference_ratings"]

    def queue(self) -> None:
        queue_precompute()

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        context: dict[str, Any] = {"title": _("Precomputes")}
        if trained := current_model():
            context["in_use"] = Precompute.objects.filter(state=Job.State.DONE).latest("finished")
            context["changes"] = changes_since(trained, ChangeCounts.current(trained))
        return super().changelist_view(request, context)


@admin.register(Evaluation)
class EvaluationAdmin(RunAdmin[Evaluation]):
    list_display = ["created", "progress"]

    def queue(self) -> None:
        queue_evaluation()

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        latest = Evaluation.objects.filter(state=Job.State.DONE).order_by("-finished").first()
        context: dict[str, Any] = {"title": _("Accuracy on this site"), "latest": latest}
        if latest:
            context.update(scores=stored_scores(latest), replay=replay_scores(latest), summary=replay_summary(latest))
        return super().changelist_view(request, context)


@admin.register(ReferenceSet)
class ReferenceSetAdmin(admin.ModelAdmin[ReferenceSet]):
    list_display = ["name", "raters", "ratings", "loaded"]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:imports_upload_add")

    def delete_model(self, request: HttpRequest, obj: ReferenceSet) -> None:
        remove_reference_set(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[ReferenceSet]) -> None:
        for reference in queryset:
            remove_reference_set(reference)
