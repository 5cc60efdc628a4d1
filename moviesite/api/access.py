"""Who is asking, and whether they may."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.security import HttpBearer

from moviesite.accounts.access import policy_for
from moviesite.accounts.models import Member, Token
from moviesite.accounts.requests import is_production
from moviesite.accounts.tokens import use_token
from moviesite.api.errors import ApiError, Code
from moviesite.web.limits import SAFE_METHODS, count_write
from moviesite.web.turns import attempt_of


class TokenRequest(HttpRequest):
    """A request that `PersonalToken` has let through."""

    user: Member
    auth: Token


def identify(request: HttpRequest) -> None:
    """A wrong token is refused even where none is needed, so that a script never goes on as a visitor unawares."""
    token = None
    if header := request.headers.get("Authorization", "").strip():
        scheme, _space, secret = header.partition(" ")
        if scheme.lower() != "bearer":
            raise token_needed()
        if (token := use_token(secret.strip(), in_production=is_production(request))) is None:
            raise ApiError(Code.BAD_TOKEN, _("This token is unknown or revoked, or its account cannot sign in."))
    elif not policy_for(request).visitors_may_read:
        raise token_needed()
    request.user = token.member if token else AnonymousUser()
    vars(request)["auth"] = token


def token_needed() -> ApiError:
    return ApiError(Code.TOKEN_NEEDED, _("Make a token in Settings, and send it as “Authorization: Bearer TOKEN”."))


class PersonalToken(HttpBearer):
    openapi_description = "Make one in Settings, under API tokens."

    def __call__(self, request: HttpRequest) -> Token:
        return self.authenticate(request, "")

    def authenticate(self, request: HttpRequest, token: str) -> Token:
        """`identify` has read the header already."""
        found: Token | None = vars(request)["auth"]
        if found is None:
            raise token_needed()
        if request.method not in SAFE_METHODS:
            if found.read_only:
                raise ApiError(Code.READ_ONLY, _("This token is read-only."))
            if not attempt_of(request).is_retry:
                count_write(found.member_id)
        return found


TOKEN_OPTIONAL: dict[str, Any] = {"security": [{PersonalToken.__name__: []}, {}]}
