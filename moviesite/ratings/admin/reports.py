from collections.abc import Callable, Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from moviesite.core.errors import InputError
from moviesite.ratings import moderation
from moviesite.ratings.models import Report
from moviesite.web.admin_tools import NoAddingMixin


class QueueFilter(admin.SimpleListFilter):
    """Shows what waits, until asked for the rest."""

    title = _("state")
    parameter_name = "queue"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, StrOrPromise]]:
        return [("settled", _("Settled"))]

    def choices(self, changelist: Any) -> Iterator[Any]:
        unfiltered, *rest = super().choices(changelist)
        yield {**unfiltered, "display": Report.State.OPEN.label}
        yield from rest

    def queryset(self, request: HttpRequest, queryset: QuerySet[Report]) -> QuerySet[Report]:
        return (queryset.exclude if self.value() else queryset.filter)(state=Report.State.OPEN)


def settling(settle: Callable[[QuerySet[Report]], int], description: StrOrPromise) -> Callable[..., None]:
    @admin.action(description=description, permissions=["settle"])
    def action(model_admin: "ReportAdmin", request: HttpRequest, reports: QuerySet[Report]) -> None:
        try:
            count = settle(reports)
        except InputError as error:
            model_admin.message_user(request, str(error), messages.ERROR)
        else:
            level = messages.SUCCESS if count else messages.WARNING
            model_admin.message_user(request, _("Reports settled: %(count)d.") % {"count": count}, level)

    action.__name__ = settle.__name__
    return action


@admin.register(Report)
class ReportAdmin(NoAddingMixin[Report]):
    fields = list_display = ("what", "reason", "note", "reporter", "created", "state")
    list_display_links = None
    list_filter = [QueueFilter, "reason"]
    list_select_related = ["member", "reporter", "review"]
    list_per_page = 50
    search_fields = ["member__username", "member__display_name", "reporter__username"]
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    ordering = ["pk"]
    actions = [
        settling(moderation.dismiss, _("Dismiss: nothing is wrong")),
        settling(moderation.flag_spoilers, _("Flag the review or reply as a spoiler")),
        settling(moderation.remove_content, _("Remove the review, list, note or reply for good")),
        settling(moderation.deactivate_members, _("Deactivate the member")),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Report]:
        return Report.objects.for_admins()

    @admin.display(description=_("what was reported"), ordering="member__username")
    def what(self, report: Report) -> str:
        return render_to_string("admin/ratings/report/subject.html", {"report": report})

    def has_settle_permission(self, request: HttpRequest) -> bool:
        return super().has_change_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Report | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Report | None = None) -> bool:
        return False
