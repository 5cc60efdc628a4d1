"""Commands in processes of their own, as an operator runs them."""

import os
import subprocess
import sys

import pytest

from tests.conftest import EXAMPLES

ENGINE = {"numba", "scipy"}
WEB = {"ninja", "httpx", "gunicorn"}


@pytest.fixture
def modules_of(tmp_path):
    def run_and_list(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "moviesite", *map(str, arguments)]
        site = {"MOVIESITE_DATA_DIR": str(tmp_path / "site"), "DJANGO_SETTINGS_MODULE": "moviesite.settings"}
        done = subprocess.run(command, env=os.environ | site, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr[-1000:]
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines() if line.startswith("import time")}

    return run_and_list


def test_commands_import_neither_the_engine_nor_the_web_side_without_need(modules_of, tmp_path):
    history = tmp_path / "history.csv"
    history.write_text("title,year,rating\nHeat,1995,4.5\n")
    for command in [
        ["migrate"],
        ["createsuperuser", "--noinput", "--username", "mei", "--email", "mei@example.org"],
        ["import_data", next(EXAMPLES.rglob("critics*.csv"))],
        ["import_data", history, "--member", "mei", "--scale", 5],
        ["export_data", "--member", "mei"],
        ["reference_ratings"],
        ["backup", tmp_path / "site.zip"],
        ["restore", tmp_path / "site.zip", "--force"],
    ]:
        modules = modules_of(*command)
        assert "django.db" in modules
        assert not modules & (ENGINE | WEB), command
    assert modules_of("precompute_recommendations", "--help") & (ENGINE | WEB) == ENGINE


@pytest.mark.parametrize(
    "use",
    ["from django.core import checks; checks.run_checks(tags=['admin'])", "admin.site.urls"],
    ids=["check", "urls"],
)
def test_the_admin_is_discovered_once_it_is_needed(modules_of, use):
    is_there = "admin.site.is_registered(Film)"
    modules_of("shell", "-c", f"from django.contrib import admin; assert not {is_there}; {use}; assert {is_there}")
