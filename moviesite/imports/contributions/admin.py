"""Adds to the members' admin, which is a lower layer and knows nothing of films."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.admin.members import MemberAdmin
from moviesite.accounts.models import Member
from moviesite.imports.contributions.removal import removable_films, remove_films_of
from moviesite.web.admin_tools import admin_context

admin.site.unregister(Member)


@admin.register(Member)
class ContributorAdmin(MemberAdmin):
    actions = [*MemberAdmin.actions, "remove_added_films"]
    delete_confirmation_template = delete_selected_confirmation_template = "admin/catalog/added/delete_members.html"

    def has_remove_films_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("catalog.delete_film")

    @admin.action(description=_("Remove the films that they added"), permissions=["remove_films"])
    def remove_added_films(self, request: HttpRequest, members: QuerySet[Member]) -> HttpResponse | None:
        if "post" in request.POST:
            self.remove_films(request, list(members))
            return None
        context = admin_context(self, request, _("Remove the films that they added"))
        context["members"] = [(member, removable_films(member).count()) for member in members]
        return render(request, "admin/catalog/added/remove.html", context)

    def remove_films(self, request: HttpRequest, members: list[Member]) -> None:
        count = sum(map(remove_films_of, members))
        self.message_user(request, _("Films removed from the catalogue: %(count)d.") % {"count": count})

    def delete_model(self, request: HttpRequest, obj: Member) -> None:
        self.delete_queryset(request, Member.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Member]) -> None:
        if "remove_films" in request.POST and self.has_remove_films_permission(request):
            self.remove_films(request, list(queryset))
        super().delete_queryset(request, queryset)
