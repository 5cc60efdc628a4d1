import logging
import sys

import pytest

from moviesite.accounts.services import password_reset_path
from moviesite.config.logs import SecretHidingFormatter, hide_secrets
from moviesite.operations.first_admin import issue_path


@pytest.mark.parametrize(
    "line",
    [
        "GET /accounts/signup/?invitation=SECRET failed",
        "GET /accounts/login/?next=/accounts/signup/%3Finvitation%3DSECRET failed",
        "/accounts/confirm-email/MQ:SECRET/ failed",
        "'Authorization: Bearer SECRET' failed",
        "https://api.test/find?api_key=SECRET&page=1 failed",
        "postgres://site:SECRET@db.test/site failed",
    ],
)
def test_a_secret_is_hidden_and_the_rest_stays(line):
    assert "SECRET" not in hide_secrets(line)
    assert hide_secrets(line).endswith(" failed")


def test_the_sites_own_links_and_keys_are_hidden_in_tracebacks_too(settings, mei):
    secrets = [password_reset_path(mei), issue_path(), settings.SECRET_KEY]
    try:
        raise ValueError(secrets)
    except ValueError:
        record = logging.makeLogRecord({"msg": "%s", "args": (secrets,), "exc_info": sys.exc_info()})
    line = SecretHidingFormatter().format(record)
    assert (line.count("[hidden]"), any(secret[-20:] in line for secret in secrets)) == (6, False)
