from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet, Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.access import INVITATION_PARAMETER, policy_for
from moviesite.accounts.models import AccessPolicy, Invitation
from moviesite.accounts.requests import link_to
from moviesite.web.admin_tools import ChangesOnlyMixin, NoAddingMixin


@admin.register(AccessPolicy)
class AccessPolicyAdmin(NoAddingMixin[AccessPolicy], ChangesOnlyMixin[AccessPolicy]):
    radio_fields = {"sign_up": admin.VERTICAL}

    def has_delete_permission(self, request: HttpRequest, obj: AccessPolicy | None = None) -> bool:
        return False

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> AccessPolicy:
        return AccessPolicy.current()

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect("admin:accounts_accesspolicy_change", AccessPolicy.ONLY_ROW)


@admin.register(Invitation)
class InvitationAdmin(admin.ModelAdmin[Invitation]):
    list_display = ["__str__", "note", "link", "uses", "max_uses", "expires", "inviter", "guest"]
    list_select_related = ["inviter", "guest"]
    search_fields = ["note", "inviter__username", "guest__username"]
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Invitation]:
        # A column's method gets no request, so the site's URL is passed to it as an annotation.
        return super().get_queryset(request).annotate(page=Value(link_to(request, reverse("account_signup"))))

    def get_readonly_fields(self, request: HttpRequest, obj: Invitation | None = None) -> list[str]:
        return ["max_uses", "inviter", "guest"] if obj and obj.inviter_id else []

    @admin.display(description=_("link"))
    def link(self, invitation: Invitation) -> str:
        return format_html("<code>{}?{}={}</code>", vars(invitation)["page"], INVITATION_PARAMETER, invitation.code)

    def save_model(self, request: HttpRequest, obj: Invitation, form: forms.ModelForm[Any], change: bool) -> None:
        obj.save(update_fields=form.changed_data if change else None)  # A full save would write a stale `uses`.
        if policy_for(request).sign_up != AccessPolicy.SignUp.INVITED:
            advice = _("Invitations count only while signing up needs one. Choose that under “Who may join and read”.")
            self.message_user(request, advice, messages.WARNING)
