import random
import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from django.core.management import CommandError

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.imports import data_sets
from moviesite.operations.backup import archive, keep_restores_out
from tests.imports.files import DATA_SETS
from tests.operations.backup.sites import entries_of, every_file, every_row, on_sqlite, rewrite

MARKS = "tables/ratings_mark.jsonl"
START_SERVING = "from moviesite.operations.backup import keep_restores_out; keep_restores_out()"


def other_zip(file):
    with zipfile.ZipFile(file, "w") as other:
        other.writestr("ratings.csv", "title,rating")


def with_file(name):
    return lambda file: rewrite(file, {f"files/{name}": b"x"}), "no place in a site"


BAD_FILES = {
    "missing": (lambda file: file.unlink(), "Cannot read"),
    "empty": (lambda file: file.write_bytes(b""), "not a moviesite backup"),
    "another zip": (other_zip, "not a moviesite backup"),
    "cut off": (lambda file: file.write_bytes(file.read_bytes()[:-200]), "cut off"),
    "changed": (lambda file: rewrite(file, {MARKS: b""}, with_checksums=False), "checksum"),
    "a table short": (lambda file: rewrite(file, {MARKS: None}), "what its manifest lists"),
    "no migrations": (lambda file: rewrite(file, migrations=None), "manifest is incomplete"),
    "newer format": (lambda file: rewrite(file, format_version=archive.FORMAT_VERSION + 1), "newer version"),
    "newer tables": (lambda file: rewrite(file, migrations=[["ratings", "9999_later"]]), "newer version"),
    "climbs out": with_file("posters/../../outside"),
    "absolute": with_file("/posters/a"),
    "the database": with_file("site.sqlite3"),
    "other tables": (lambda file: rewrite(file, migrations=[]), "not those of its migrations"),
    "rows short": (lambda file: rewrite(file, {MARKS: b""}), "0 rows instead of 1"),
    "not rows": (lambda file: rewrite(file, {MARKS: b"[1]\n"}), "cannot be read"),
}


def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(backup, run, folder):
    whole = backup.read_bytes()
    Member.objects.create_user("later")
    before = every_row(), every_file(folder)

    for case, (spoil, cause) in BAD_FILES.items():
        backup.write_bytes(whole)
        spoil(backup)
        with pytest.raises(CommandError, match=cause):
            run("restore", backup, "--force")
        assert (every_row(), every_file(folder)) == before, case


def test_a_changed_byte_is_found_or_changes_nothing_that_is_read(backup):
    whole, entries, rng, refused = backup.read_bytes(), entries_of(backup), random.Random(0), 300
    for _ in range(300):
        changed = bytearray(whole)
        changed[rng.randrange(len(whole))] ^= rng.randrange(1, 256)
        backup.write_bytes(changed)
        with suppress(InputError), archive.reading(backup, 1 << 30):
            assert entries_of(backup) == entries
            refused -= 1
    assert refused > 100


def test_a_backup_that_would_not_fit_is_refused(backup, run, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=100))

    with pytest.raises(CommandError, match="0 MB free"):
        run("restore", backup, "--force")


def test_a_site_with_members_is_replaced_only_when_told(backup, run, omar):
    with pytest.raises(CommandError, match="--force"):
        run("restore", backup)
    assert Member.objects.count() == 2


def test_a_site_that_is_being_served_is_not_replaced(backup, run):
    keep_restores_out()

    with pytest.raises(CommandError, match="being served"):
        run("restore", backup, "--force")


def test_a_site_is_not_replaced_between_the_steps_of_an_import(backup, run, monkeypatch):
    monkeypatch.setattr(data_sets, "store_ratings", lambda *arguments: run("restore", backup, "--force"))

    with pytest.raises(CommandError, match=r"import\.lock is held"):
        run("import_data", DATA_SETS / "ml-1m", "--as-members")
    assert Member.objects.filter(username="ml1").exists()


def test_a_disk_that_fills_at_the_last_step_leaves_the_old_site(backup, run, folder, omar, monkeypatch):
    def no_space(*arguments):
        raise OSError("No space left on device")

    before = every_row(), every_file(folder)
    monkeypatch.setattr(shutil, "copyfileobj", no_space)

    with pytest.raises(CommandError, match=r"No space left on device\nThe site is as it was"):
        run("restore", backup, "--force")
    assert (every_row(), every_file(folder)) == before


def names_in(site):
    with closing(sqlite3.connect(site / "site.sqlite3")) as database:
        return database.execute("SELECT username FROM accounts_member").fetchall()


def test_a_killed_restore_leaves_the_old_site_or_the_new_and_never_a_mixture(backup, run, folder, tmp_path):
    def restore_killed_in(function):
        kill = f"import os, shutil; {function} = lambda *_: os.kill(os.getpid(), 9)"
        assert on_sqlite(site, "restore", backup, "--force", prelude=kill).returncode == -signal.SIGKILL
        assert on_sqlite(site, "version", prelude=START_SERVING).returncode == 0
        return names_in(site), every_file(site)

    on_sqlite(site := tmp_path / "site", "restore", backup)
    old_files = every_file(folder)
    Member.objects.update(username="renamed")
    (folder / "secret_key").write_text("another")
    (folder / "posters/another.webp").touch()
    run("backup", backup)

    assert restore_killed_in("os.sync") == ([("mei",)], old_files)
    assert restore_killed_in("shutil.move") == ([("renamed",)], every_file(folder))


def test_a_damaged_database_is_set_aside_when_told(backup, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "site.sqlite3").write_bytes(b"damaged" * 1000)

    assert "is damaged. Add --force" in on_sqlite(site, "restore", backup).stderr
    assert on_sqlite(site, "restore", backup, "--force").returncode == 0
    assert names_in(site) == [("mei",)]
    assert [file.read_bytes() for file in site.glob("*.damaged-*[0-9]")] == [b"damaged" * 1000]
