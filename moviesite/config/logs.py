"""Every log line passes through here, tracebacks included, so that none holds a secret."""

import logging
import re

from django.conf import settings

HIDDEN = "[hidden]"
SECRET_AFTER = re.compile(
    r"""(
        /password/reset/key/ | /confirm-email/
        | (?:[?&]|%3F|%26) (?:invitation|key|api_key|token|code) (?:=|%3D)
        | \bBearer\s+
    ) [^\s&'"]+""",
    re.VERBOSE | re.IGNORECASE,
)
PASSWORD_IN_URL = re.compile(r"(://[^\s:/@]*:)[^\s@/]+(?=@)")
# Hiding a shorter one would garble ordinary words, and give it away by the gaps.
SHORTEST_SECRET = 12


class SecretHidingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return hide_secrets(super().format(record))


def hide_secrets(text: str) -> str:
    database_password = str(settings.DATABASES["default"].get("PASSWORD", ""))
    client_secret = settings.OIDC.secret if settings.OIDC else ""
    for secret in (
        client_secret,
        settings.SECRET_KEY,
        settings.TMDB_KEY,
        settings.EMAIL_HOST_PASSWORD,
        database_password,
    ):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
    return PASSWORD_IN_URL.sub(rf"\1{HIDDEN}", SECRET_AFTER.sub(rf"\1{HIDDEN}", text))
