from importlib import import_module
from typing import Any, cast

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.avatars import SMALL, avatar_url, remove_avatar
from moviesite.accounts.deletion import delete_members
from moviesite.accounts.emails import drop_other_addresses
from moviesite.accounts.models import Member
from moviesite.accounts.requests import link_to
from moviesite.accounts.services import password_reset_path
from moviesite.web.admin_tools import ChangesOnlyMixin, HideRelatedMixin, LongListMixin, admin_context
from moviesite.web.forms import LinesField

POWERS = ["is_staff", "is_superuser", "groups", "user_permissions"]

# Adding an address to an admin's account there would be a way to reset their password.
import_module("allauth.account.admin")
admin.site.unregister([EmailAddress, Group])
# And so would connecting an outside account to theirs.
import_module("allauth.socialaccount.admin")
admin.site.unregister([SocialAccount, SocialApp, SocialToken])


@admin.register(Group)
class GuardedGroupAdmin(GroupAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        """Staff could otherwise give their own group every permission."""
        return request.user.is_superuser


class MemberForm(UserChangeForm[Member]):
    remove_picture = forms.BooleanField(label=_("Remove the picture"), required=False)

    class Meta:
        # Django's own field for usernames would rewrite one that has full-width letters.
        field_classes = {"username": forms.CharField, "bio": LinesField}


@admin.register(Member)
class MemberAdmin(ChangesOnlyMixin[Member], LongListMixin[Member], HideRelatedMixin[Member], UserAdmin[Member]):
    form = MemberForm
    list_display = ["username", "display_name", "origin", "is_active", "is_staff", "date_joined"]
    list_filter = ["origin", "is_active", "is_staff"]
    search_fields = ["username", "display_name", "email"]
    actions = ["issue_reset_links", "disconnect_accounts"]
    readonly_fields = ["picture", "origin", "opted_out", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "password", "display_name", "bio", "email", *readonly_fields[1:]]}),
        (_("Picture"), {"fields": ["picture", "remove_picture"]}),
        (_("Permissions"), {"fields": ["is_active", *POWERS]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Member | None = None) -> list[str]:
        if not request.user.is_superuser:
            return [*self.readonly_fields, *POWERS]
        # Nobody locks themselves out, so a site always keeps an admin.
        return [*self.readonly_fields, *(["is_active", *POWERS] if obj == request.user else [])]

    def has_change_permission(self, request: HttpRequest, obj: Member | None = None) -> bool:
        return super().has_change_permission(request, obj) and (obj is None or admin_of(request).may_manage(obj))

    def has_delete_permission(self, request: HttpRequest, obj: Member | None = None) -> bool:
        allowed = obj is None or (obj != request.user and admin_of(request).may_manage(obj))
        return allowed and super().has_delete_permission(request, obj)

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        names, counts, _needed, protected = super().get_deleted_objects(objs, request)
        return names, counts, {str(obj) for obj in objs if not self.has_delete_permission(request, obj)}, protected

    def save_model(self, request: HttpRequest, obj: Member, form: forms.ModelForm[Member], change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "email" in form.changed_data:
            drop_other_addresses(obj)
        if form.cleaned_data.get("remove_picture"):
            remove_avatar(obj)

    @admin.display(description=_("Picture"))
    def picture(self, member: Member) -> str:
        return format_html('<img src="{}" alt="">', avatar_url(member, SMALL)) if member.avatar else "-"

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        """Without Django's transaction around it, which would hold the write lock through every batch."""
        return cast(HttpResponse, cast(Any, self)._delete_view(request, object_id, extra_context))

    def delete_model(self, request: HttpRequest, obj: Member) -> None:
        delete_members(Member.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Member]) -> None:
        delete_members(queryset)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.remove_simulated)
        return [path("remove-simulated/", view, name="remove_simulated_members"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, object] | None = None) -> HttpResponse:
        return super().changelist_view(request, {"has_simulated": simulated_others(request).exists()})

    @admin.action(description=_("Issue a password reset link"), permissions=["change"])
    def issue_reset_links(self, request: HttpRequest, members: QuerySet[Member]) -> HttpResponse:
        if not all(map(admin_of(request).may_manage, members)):
            raise PermissionDenied
        links = [(member, link_to(request, password_reset_path(member))) for member in members]
        context = admin_context(self, request, _("Password reset links"))
        context |= {"links": links, "days": settings.PASSWORD_RESET_TIMEOUT // 86_400}
        return TemplateResponse(request, "admin/accounts/member/reset_links.html", context)

    @admin.action(description=_("Disconnect from the sign-in service"), permissions=["change"])
    def disconnect_accounts(self, request: HttpRequest, members: QuerySet[Member]) -> None:
        if not all(map(admin_of(request).may_manage, members)):
            raise PermissionDenied
        count = SocialAccount.objects.filter(user__in=members).delete()[0]
        message = _("Accounts disconnected: %(count)d. A member without a password now needs a reset link.")
        self.message_user(request, message % {"count": count})

    def remove_simulated(self, request: HttpRequest) -> HttpResponse:
        if not self.has_delete_permission(request):
            raise PermissionDenied
        members = simulated_others(request)
        count = members.count()
        if request.method == "POST":
            delete_members(members)
            self.message_user(request, _("Simulated members removed, with their marks: %(count)d.") % {"count": count})
            return redirect("admin:accounts_member_changelist")
        context = admin_context(self, request, _("Remove all simulated members")) | {"count": count}
        return TemplateResponse(request, "admin/accounts/member/remove_simulated.html", context)


def admin_of(request: HttpRequest) -> Member:
    return cast(Member, request.user)


def simulated_others(request: HttpRequest) -> QuerySet[Member]:
    """The demo's own admin is simulated too, and must not be locked out by their own click."""
    others = Member.objects.simulated().exclude(username=request.user.get_username())
    return others if request.user.is_superuser else others.filter(is_staff=False, is_superuser=False)
