import errno
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from moviesite.accounts.models import Member
from moviesite.catalog.posters.pictures import WIDTHS
from moviesite.catalog.posters.storage import POSTERS, set_poster
from moviesite.operations.backup import archive, rows
from moviesite.ratings.services import rate_film
from tests.operations.backup.sites import entries_of, every_row, on_sqlite, rows_in


def on_another_connection(write):
    def write_and_close():
        write()
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(write_and_close).result()


def test_ratings_go_on_during_a_backup_which_holds_one_moment(backup, run, film, monkeypatch):
    before, read_table = every_row(), rows.read_table

    def rate_before_each_table(model, table):
        name = model._meta.db_table
        on_another_connection(lambda: rate_film(Member.objects.create_user(name[-20:] + str(len(name))), film, score=2))
        return read_table(model, table)

    monkeypatch.setattr(rows, "read_table", rate_before_each_table)
    run("backup", backup)
    assert film.marks.count() == 1 + len(before)

    run("restore", backup, "--force")
    assert every_row() == before


def test_a_poster_replaced_during_a_backup_is_in_it_with_its_row(backup, run, film, monkeypatch):
    add_file, first = archive.Writer.add_file, film.poster

    def replace_poster_first(*arguments):
        if film.poster == first:
            on_another_connection(lambda: set_poster(film, dict.fromkeys(WIDTHS, b"second")))
        return add_file(*arguments)

    monkeypatch.setattr(archive.Writer, "add_file", replace_poster_first)
    assert "Warning" not in run("backup", backup).err

    [row] = rows_in(backup, "catalog_film")
    assert {entries_of(backup)[f"files/posters/{row['poster']}-{width}.webp"] for width in WIDTHS} == {b"second"}


def test_a_file_that_the_site_has_lost_is_named_and_stops_nothing(backup, run, film):
    (lost := POSTERS.file_of(film.poster, WIDTHS[0])).unlink()

    assert lost.name in run("backup", backup).err


def test_a_backup_is_private_to_its_owner(backup):
    assert backup.stat().st_mode & 0o777 == 0o600


def test_a_full_disk_leaves_the_older_backup_and_nothing_else(backup, run, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    older = backup.read_bytes()
    Member.objects.create_user("later")
    monkeypatch.setattr(os, "fsync", no_space)

    with pytest.raises(CommandError, match="No space left"):
        run("backup", backup)
    assert [file.read_bytes() for file in backup.parent.iterdir()] == [older]


def test_a_killed_backup_leaves_the_older_one_and_the_next_clears_up(backup, tmp_path):
    site, older = tmp_path / "site", backup.read_bytes()
    on_sqlite(site, "restore", backup)
    kill = "import os, zipfile; zipfile.ZipFile.writestr = lambda *_: os.kill(os.getpid(), 9)"

    assert on_sqlite(site, "backup", backup, prelude=kill).returncode == -signal.SIGKILL
    assert backup.read_bytes() == older
    assert len(list(tmp_path.glob(".*.partial"))) == 1
    assert on_sqlite(site, "backup", tmp_path / "next.zip").returncode == 0
    assert not list(tmp_path.glob(".*.partial"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("secret_key", "site's own files"), ("posters/a.zip", "site's own"), (".", "not a file"), ("no/a", "no folder")],
)
def test_a_wrong_destination_is_refused(backup, run, folder, name, cause):
    with pytest.raises(CommandError, match=cause):
        run("backup", folder / name)


def test_an_older_version_does_not_back_up_a_database_whose_tables_it_may_not_know(run, file):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("ratings", "9999_later")
    try:
        with pytest.raises(CommandError, match="newer version"):
            run("backup", file)
    finally:
        recorder.record_unapplied("ratings", "9999_later")


def test_long_rows_are_spread_over_more_lines(monkeypatch):
    monkeypatch.setattr(rows, "LONG_LINE", 30)
    long_rows = [[number, "x" * 40] for number in range(5)]

    assert [json.loads(line) for line in rows.lines_of(long_rows, rows.encoded)] == [[row] for row in long_rows]
