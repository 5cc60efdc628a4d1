"""What differs on machines other than the one that runs the tests."""

import os
import runpy
import sqlite3
import sys
import urllib.request
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from moviesite.core.errors import InputError
from moviesite.operations import checks, serving


def test_an_old_sqlite_is_refused_with_the_fix(monkeypatch):
    monkeypatch.setattr(checks, "is_sqlite", lambda: True)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 35, 0))
    assert checks.check_sqlite_version() == []

    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CommandError, match=r"operations\.E001"):
        call_command("check", "--tag", "database")
    with pytest.raises(InputError, match=r"3\.34\.1.*3\.35 or newer.*DATABASE_URL"):
        serving.migrate()


@pytest.fixture
def urllib_on_macos(monkeypatch):
    """Python's own module, loaded as on a Mac whose system settings must not be asked."""

    def crash():
        raise SystemError

    monkeypatch.setattr(os, "environ", {})
    with monkeypatch.context() as mac:
        mac.setitem(sys.modules, "_scproxy", SimpleNamespace(_get_proxies=crash, _get_proxy_settings=crash))
        mac.setattr(sys, "platform", "darwin")
        return SimpleNamespace(**runpy.run_path(urllib.request.__file__))


def test_a_served_site_never_asks_macos_for_proxies(urllib_on_macos):
    with pytest.raises(SystemError):
        urllib_on_macos.getproxies()

    serving.ignore_system_proxies()

    assert "https" not in urllib_on_macos.getproxies()
    assert not urllib_on_macos.proxy_bypass("films.test")


def test_the_operators_proxy_variables_stand(urllib_on_macos):
    os.environ["HTTPS_PROXY"] = "http://proxy.test"

    serving.ignore_system_proxies()

    assert urllib_on_macos.getproxies() == {"https": "http://proxy.test"}
