"""The exchange with an OpenID Connect provider, by allauth. It ends in an `Identity`, and touches no account."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import jwt
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers import registry
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from requests import RequestException

from moviesite.accounts.connections import Identity
from moviesite.accounts.requests import link_to
from moviesite.config.oidc import is_protected

logger = logging.getLogger(__name__)

CLOCK_SKEW_SECONDS = 300


class SignInError(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Errand(NamedTuple):
    """What the site remembers while the browser is at the provider."""

    next_url: str = ""
    invitation: str = ""
    connecting: int | None = None  # the member's id


class Client(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    @property
    def openid_config(self) -> dict[str, Any]:
        config: dict[str, Any] = super().openid_config
        if config["issuer"].rstrip("/") != self.provider_id:
            raise OAuth2Error(f"Its issuer is {config['issuer']!r}, which is not MOVIESITE_OIDC_ISSUER")
        endpoints = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
        if not all(is_protected(config[name]) for name in endpoints):
            raise OAuth2Error("Its endpoints do not all use HTTPS")
        return config

    @property
    def basic_auth(self) -> bool:
        """It is the default, both of a provider that lists no methods and of a client that was registered with none."""
        methods = self.openid_config.get("token_endpoint_auth_methods_supported")
        return not methods or "client_secret_basic" in methods

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return link_to(request, reverse("oidc_callback"))

    def _decode_id_token(self, app: SocialApp, id_token: str) -> dict[str, Any]:
        """allauth skips the signature here. Its own check allows no clock skew, nor a token that names no key."""
        header = jwt.get_unverified_header(id_token)
        if header["alg"] == "none":
            raise OAuth2Error("Its ID token is not signed")
        # The specification has the HMAC algorithms sign with the client's secret.
        key = app.secret if header["alg"] in ("HS256", "HS384", "HS512") else self.public_key(header)
        issuer = self.openid_config["issuer"]
        return jwt.decode(
            id_token, key, [header["alg"]], issuer=issuer, audience=app.client_id, leeway=CLOCK_SKEW_SECONDS
        )

    def public_key(self, header: dict[str, Any]) -> jwt.PyJWK:
        with SocialAdapter().get_requests_session() as session:
            reply = session.get(self.openid_config["jwks_uri"])
            reply.raise_for_status()
        for key in reply.json()["keys"]:
            if key.get("use", "sig") == "sig" and header.get("kid") in (None, key.get("kid")):
                return jwt.PyJWK(key, key.get("alg", header["alg"]))
        raise OAuth2Error("Its ID token is signed with a key that it does not publish")


class Provider(OpenIDConnectProvider):  # type: ignore[misc]
    oauth2_adapter_class = Client


registry.register(Provider)


class SocialAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def list_apps(self, request: HttpRequest, provider: str | None = None, client_id: str | None = None) -> list[Any]:
        if not (chosen := settings.OIDC):
            return []
        # No e-mail address is asked for, so none can ever lead to an account.
        options = {"server_url": chosen.issuer, "oauth_pkce_enabled": True, "scope": ["openid", "profile"]}
        client = {"client_id": chosen.client_id, "secret": chosen.secret, "name": chosen.name}
        return [SocialApp(provider=Provider.id, provider_id=chosen.issuer, settings=options, **client)]


def provider_for(request: HttpRequest) -> Provider:
    return Provider(request, app=SocialAdapter(request).list_apps(request)[0])


def failure(cause: object) -> SignInError:
    logger.error("Sign-in through OpenID Connect failed: %r", cause)
    return SignInError(_("The sign-in service gave an answer that this site cannot use. Tell the site's admin."), 503)


@contextmanager
def asking_provider() -> Iterator[None]:
    try:
        yield
    except RequestException as error:
        logger.error("The OpenID Connect provider cannot be reached: %r", error)
        raise SignInError(_("The sign-in service cannot be reached just now. Try again in a while."), 503) from error
    # allauth reads the provider's JSON without checking its shape.
    except (
        OAuth2Error,
        jwt.PyJWTError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        ImproperlyConfigured,
    ) as error:
        raise failure(error) from error


def authorization_url(request: HttpRequest, errand: Errand) -> str:
    with asking_provider():
        return str(provider_for(request).redirect(request, "login", data=errand._asdict()).url)


def complete(request: HttpRequest) -> tuple[Identity, Errand]:
    """For the request with which the browser comes back."""
    provider = provider_for(request)
    try:
        state = provider.unstash_redirect_state(request, request.GET.get("state", ""))
    except PermissionDenied:
        raise SignInError(_("This sign-in took too long, or began in another browser. Start again."), 400) from None
    if request.GET.get("error") == "access_denied":
        raise SignInError(_("The sign-in was cancelled, or the sign-in service does not let you use this site."), 403)
    if "code" not in request.GET:
        raise failure(request.GET.get("error", "")[:100])
    with asking_provider():
        client, app = provider.get_oauth2_adapter(request), provider.app
        verifier = state["pkce_code_verifier"]
        tokens = client.get_access_token_data(request, app, client.get_client(request, app), verifier)
        claims = client.complete_login(request, app, client.parse_token(tokens), response=tokens).account.extra_data
        subject, profile = claims["id_token"]["sub"], claims["userinfo"]
        if profile["sub"] != subject:
            raise OAuth2Error("Its ID token and its profile are of different people")
        return Identity.of(subject, profile.get("preferred_username")), Errand(**state["data"])
