"""The operator's OpenID Connect provider."""

from typing import NamedTuple
from urllib.parse import urlsplit

from moviesite.config.environment import LOOPBACK_HOSTS, text, wrong

LONGEST_ISSUER = 200  # allauth's column for an account's provider


class Provider(NamedTuple):
    issuer: str
    client_id: str
    secret: str
    name: str


def from_environment() -> Provider | None:
    issuer, client_id, secret = (text(f"MOVIESITE_OIDC_{part}") for part in ("ISSUER", "CLIENT_ID", "SECRET"))
    if not (issuer or client_id or secret):
        return None
    issuer = issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")
    error = wrong(
        "MOVIESITE_OIDC_ISSUER", "Set it to the provider's issuer, such as https://id.example.org/realms/club"
    )
    try:
        url = urlsplit(issuer)
    except ValueError:
        raise error from None
    if not (url.hostname and is_protected(issuer)) or url.query or url.fragment or len(issuer) > LONGEST_ISSUER:
        raise error
    for part, value in (("CLIENT_ID", client_id), ("SECRET", secret)):
        if not value:
            raise wrong(f"MOVIESITE_OIDC_{part}", "Set it to what the provider shows for this site's client.")
    return Provider(issuer, client_id, secret, text("MOVIESITE_OIDC_NAME", url.hostname))


def is_protected(address: str) -> bool:
    """The provider's answers are trusted because of the connection that they come over."""
    url = urlsplit(address)
    return url.scheme == "https" or (url.scheme == "http" and url.hostname in LOOPBACK_HOSTS)
