"""The `demo` and `serve` commands as real processes on loopback."""

import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


def environment(folder, **more):
    return os.environ | {"MOVIESITE_DATA_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "moviesite.settings"} | more


@contextmanager
def running(folder, *arguments):
    command = [*MANAGE, *arguments, "--port", "0"]
    with subprocess.Popen(command, env=environment(folder), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            process.terminate()


def browser():
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def visit(address, **fields):
        with opener.open(address, urlencode(fields).encode() or None, timeout=60) as response:
            return response.read().decode()

    return visit


def test_a_worked_example_is_served_from_a_folder_of_its_own(tmp_path):
    with running(tmp_path, "demo", "--example", "critics") as (process, address):
        password, visit = process.stdout.readline().split()[-1], browser()
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', visit(f"{address}accounts/login/"))[1]
        visit(f"{address}accounts/login/", login="rock", password=password, csrfmiddlewaretoken=token)

        assert "3.3478★" in visit(f"{address}for-you/?method=pearson")
        assert "--star" in visit(f"{address}static/css/base.css")
    assert not (tmp_path / "site.sqlite3").exists()


def test_serve_sets_up_a_new_site_whose_worker_trains_it_and_stops_cleanly(tmp_path):
    with running(tmp_path, "serve") as (process, address):
        assert "There are no films here yet" in browser()(address)
        with closing(sqlite3.connect(tmp_path / "site.sqlite3")) as database:
            for _ in range(1200):
                if trained := database.execute("SELECT 1 FROM recommender_precompute WHERE state = 'done'").fetchall():
                    break
                time.sleep(0.1)
        assert trained
    assert process.returncode == 0


def test_a_command_on_a_site_that_is_not_set_up_says_so(tmp_path):
    result = subprocess.run([*MANAGE, "recommend", "--all"], env=environment(tmp_path), capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "`migrate`" in result.stderr


def test_a_public_address_makes_the_settings_safe(tmp_path):
    settings = environment(tmp_path, MOVIESITE_URL="https://films.example.org")
    result = subprocess.run([*MANAGE, "check", "--deploy"], env=settings, capture_output=True, text=True)
    assert "no issues" in result.stdout
    assert (tmp_path / "secret_key").stat().st_mode & 0o077 == 0
