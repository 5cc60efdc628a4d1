from typing import Any, cast

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.screenings import planning
from moviesite.screenings.models import Nomination, Screening
from moviesite.web.admin_tools import ChangesOnlyMixin, HideRelatedMixin, NoAddingMixin


class NominationInline(admin.TabularInline[Nomination, Screening]):
    model = Nomination
    fields = ["film", "member"]
    readonly_fields = ["film", "member"]
    max_num = 0

    def get_queryset(self, request: HttpRequest) -> QuerySet[Nomination]:
        return super().get_queryset(request).filter(film__listed=True).select_related("film", "member")


@admin.register(Screening)
class ScreeningAdmin(NoAddingMixin[Screening], ChangesOnlyMixin[Screening], HideRelatedMixin[Screening]):
    """For moderation. The time, the film and the limit are changed on the screening's own page."""

    list_display = ["__str__", "starts", "host", "place", "cancelled"]
    list_filter = ["cancelled", "starts"]
    list_select_related = ["film", "host"]
    search_fields = ["name", "description", "place", "host__username"]
    ordering = ["-starts"]
    fields = ["host", "starts", "zone", "cancelled", "name", "description", "place", "link"]
    readonly_fields = ["host", "starts", "zone", "cancelled"]
    inlines = [NominationInline]
    actions = ["cancel"]

    def save_model(self, request: HttpRequest, obj: Screening, form: Any, change: bool) -> None:
        planning.change(cast("Member", request.user), obj, **{name: getattr(obj, name) for name in form.changed_data})

    @admin.action(description=_("Cancel, and tell those who are coming"), permissions=["change"])
    def cancel(self, request: HttpRequest, screenings: QuerySet[Screening]) -> None:
        for screening in screenings:
            planning.cancel(cast("Member", request.user), screening)
        self.message_user(request, _("The screenings are cancelled."))
