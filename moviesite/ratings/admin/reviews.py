from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from moviesite.ratings.models import Review
from moviesite.web.admin_tools import ChangesOnlyMixin, HideRelatedMixin, LongListMixin, NoAddingMixin

EXCERPT_LENGTH = 80


@admin.register(Review)
class ReviewAdmin(NoAddingMixin[Review], ChangesOnlyMixin[Review], LongListMixin[Review], HideRelatedMixin[Review]):
    list_display = ["member", "film", "excerpt", "spoiler"]
    list_display_links = ["excerpt"]
    list_select_related = ["member", "film"]
    search_fields = ["=member__username", "text"]
    search_help_text = _("A username, or words of the review. Private reviews are never listed.")
    ordering = ["-pk"]
    sortable_by = ()
    fields = ["member", "film", "text", "spoiler"]
    readonly_fields = ["member", "film"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Review]:
        return Review.objects.shown().order_by(*self.ordering)

    @admin.display(description=_("short review"))
    def excerpt(self, review: Review) -> str:
        return Truncator(review.text).chars(EXCERPT_LENGTH)
