"""The `demo` and `serve` commands as real processes on loopback."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from filelock import FileLock

from benchmarks.live_site import family_of, status_of, wait_until

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]
OWN_SITE = {"DJANGO_SETTINGS_MODULE": "moviesite.settings", "DATABASE_URL": "", "MOVIESITE_WIKIDATA_URL": ""}
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def environment(folder, **more):
    return os.environ | OWN_SITE | {"MOVIESITE_DATA_DIR": str(folder)} | more


@contextmanager
def running(folder, *arguments, **settings):
    command = [*MANAGE, *arguments, "--port", "0"]
    with subprocess.Popen(command, env=environment(folder, **settings), stdout=subprocess.PIPE, text=True) as process:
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
    assert (process.returncode, (tmp_path / "site.sqlite3").exists()) == (0, False)


def health(address):
    return json.loads(browser()(f"{address}health"))


def name_of(pid):
    return Path(f"/proc/{pid}/comm").read_text().strip()


@needs_proc
def test_serve_sets_up_a_new_site_restarts_what_dies_and_stops_cleanly(tmp_path):
    with running(tmp_path, "serve", "--processes", "2") as (process, address):
        process.stdout.readline()
        assert "Make the admin" in browser()(process.stdout.readline().strip())
        assert "There are no films here yet" in browser()(address)
        wait_until(lambda: health(address)["model"], "the first training")
        wait_until(lambda: health(address)["backup_age_seconds"] is not None, "the first backup")

        first = family_of(process.pid)[1:]
        assert sorted(map(name_of, first)) == [*["site-server"] * 3, "site-trainer", "site-worker"]
        for pid in first[:3]:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not any(map(status_of, first)) and health(address)["status"] == "ok", "the restart")
        second = family_of(process.pid)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert not any(map(status_of, second))


@needs_proc
def test_no_process_outlives_a_serve_that_is_killed(tmp_path):
    with running(tmp_path, "serve") as (process, address):
        health(address)
        family = family_of(process.pid)
        assert len(family) >= 5
        process.kill()
        wait_until(lambda: not any(map(status_of, family)), "every process to end")


def test_a_server_that_starts_during_a_large_import_says_that_it_waits(tmp_path):
    command = [*MANAGE, "serve", "--port", "0"]
    with (
        FileLock(tmp_path / "served.lock"),
        subprocess.Popen(command, env=environment(tmp_path), stderr=subprocess.PIPE, text=True) as process,
    ):
        watchdog = threading.Timer(60, process.terminate)
        watchdog.start()
        has_said_so = any("Waiting for a restore or a large import" in line for line in process.stderr)
        watchdog.cancel()
        process.terminate()
    assert (has_said_so, process.returncode, (tmp_path / "site.sqlite3").exists()) == (True, 0, False)


def refusal_of(folder, *arguments, **settings):
    result = subprocess.run([*MANAGE, *arguments], env=environment(folder, **settings), capture_output=True, text=True)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    return result.stderr.splitlines()[-1]


def test_a_port_in_use_is_reported_before_anything_is_migrated(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refusal_of(tmp_path, "serve", "--port", str(taken.getsockname()[1]))
    assert not (tmp_path / "site.sqlite3").exists()


def test_a_database_that_does_not_answer_is_reported_without_its_password(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"postgres://site:SECRET@127.0.0.1:{silent.getsockname()[1]}/site"
        line = refusal_of(tmp_path, "serve", "--port", "0", DATABASE_URL=url)
    assert ("check DATABASE_URL" in line, "SECRET" in line) == (True, False)


def test_a_wrong_setting_stops_djangos_own_commands_too(tmp_path):
    assert "MOVIESITE_TIME_ZONE is wrong" in refusal_of(tmp_path, "check", MOVIESITE_TIME_ZONE="Beijing")


def test_a_data_folder_that_cannot_be_made_is_reported(tmp_path):
    (tmp_path / "file").touch()
    assert "Set MOVIESITE_DATA_DIR" in refusal_of(tmp_path / "file" / "data", "serve")


def test_a_command_on_a_site_that_is_not_set_up_says_so(tmp_path):
    result = subprocess.run([*MANAGE, "recommend", "--all"], env=environment(tmp_path), capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "`migrate`" in result.stderr


def test_a_public_address_makes_the_settings_safe(tmp_path):
    settings = environment(tmp_path, MOVIESITE_URL="https://films.example.org")
    result = subprocess.run([*MANAGE, "check", "--deploy"], env=settings, capture_output=True, text=True)
    assert "no issues" in result.stdout
    assert (tmp_path / "secret_key").stat().st_mode & 0o077 == 0
