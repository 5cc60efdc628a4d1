"""Who may join the site, and who may read it."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import Resolver404, resolve

from moviesite.accounts.middleware import Handler
from moviesite.accounts.models import AccessPolicy, Invitation, InvitationQuerySet, Member
from moviesite.accounts.requests import is_production
from moviesite.config.environment import LOOPBACK_HOSTS

INVITATION_PARAMETER = "invitation"
OPEN_TO_VISITORS = {
    "edit_mark",  # It keeps a signed-out member's text, and then asks for the sign-in itself.
    "reply_to_review",  # So do these four.
    "reply_to_list",
    "reply_to_screening",
    "edit_reply",
    "unsubscribe",
    "account_login",
    "account_logout",
    "account_inactive",
    "account_signup",
    "account_confirm_email",
    "account_reset_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "account_reset_password_from_key_done",
    "first_admin",
    "oidc_sign_in",
    "oidc_callback",
    "oidc_sign_up",
    "switch_language",
    "screenings_calendar",  # It asks for a feed key or the sign-in itself.
    "reviews_atom",  # So do these three.
    "member_reviews_atom",
    "screenings_atom",
    "mark",  # It shows a visitor nothing, and keeps their click until they have signed in.
}


def policy_for(request: HttpRequest) -> AccessPolicy:
    """Cached on the request."""
    if "access_policy" not in vars(request):
        vars(request)["access_policy"] = AccessPolicy.current()
    policy: AccessPolicy = vars(request)["access_policy"]
    return policy


def invitation_shown(request: HttpRequest) -> InvitationQuerySet:
    code = request.GET.get(INVITATION_PARAMETER, "")
    counts = policy_for(request).sign_up == AccessPolicy.SignUp.INVITED and code.isalnum()
    return Invitation.objects.filter(code=code) if counts else Invitation.objects.none()


def anyone_may_sign_up(request: HttpRequest) -> bool:
    return policy_for(request).sign_up == AccessPolicy.SignUp.OPEN and not awaits_first_admin(request)


def is_new_site() -> bool:
    return not (Member.objects.exists() or AccessPolicy.objects.exists())


def awaits_first_admin(request: HttpRequest) -> bool:
    """A stranger who signed up before the first-admin link was used would leave the site open for good.

    A site that answers only on its own computer has no strangers.
    """
    is_public = urlsplit(settings.PUBLIC_URL).hostname not in (None, *LOOPBACK_HOSTS)
    return is_public and is_production(request) and policy_for(request)._state.adding and is_new_site()


def may_sign_up(request: HttpRequest) -> bool:
    return anyone_may_sign_up(request) or invitation_shown(request).usable().exists()


def claim_sign_up(request: HttpRequest) -> bool:
    """Call it in the transaction that creates the member."""
    return anyone_may_sign_up(request) or invitation_shown(request).use()


def record_guest(request: HttpRequest, member: Member) -> None:
    invitation_shown(request).filter(inviter__isnull=False).update(guest=member)


def require_sign_in_if_closed(get_response: Handler) -> Handler:
    """Static files stay public, because their middleware runs before this one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.user.is_authenticated or policy_for(request).visitors_may_read or is_open_to_visitors(request):
            return get_response(request)
        # Signing in comes back by GET, which a form's URL may not accept.
        return redirect("account_login") if request.method == "POST" else redirect_to_login(request.get_full_path())

    return middleware


def is_open_to_visitors(request: HttpRequest) -> bool:
    try:
        return resolve(request.path_info).view_name in OPEN_TO_VISITORS
    except Resolver404:
        return False
