from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from moviesite.conversation.formatting import one_line
from moviesite.conversation.models import Reply
from moviesite.conversation.wording import name_of
from moviesite.web.admin_tools import ChangesOnlyMixin, HideRelatedMixin, LongListMixin, NoAddingMixin


@admin.register(Reply)
class ReplyAdmin(NoAddingMixin[Reply], ChangesOnlyMixin[Reply], LongListMixin[Reply], HideRelatedMixin[Reply]):
    list_display = ["member", "about", "excerpt", "created", "spoiler"]
    list_display_links = ["excerpt"]
    search_fields = ["=member__username", "text"]
    search_help_text = _("A username, or words of the reply. Replies on private reviews and lists are never listed.")
    ordering = ["-pk"]
    sortable_by = ()
    fields = ["member", "about", "text", "spoiler"]
    readonly_fields = ["member", "about", "text"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reply]:
        not_private = Reply.objects.on_subjects_open_to(0, ()) | Reply.objects.exclude(screening=None)
        return not_private.with_subjects().order_by(*self.ordering)

    @admin.display(description=_("in reply to"))
    def about(self, reply: Reply) -> str:
        return name_of(reply.subject)

    @admin.display(description=_("reply"))
    def excerpt(self, reply: Reply) -> str:
        return one_line(reply.text)
