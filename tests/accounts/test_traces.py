"""What is left of a deleted member, outside their own rows."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.admin.models import CHANGE, DELETION, LogEntry
from django.db import connection

from moviesite.accounts import scrubbing
from moviesite.accounts.models import Member
from moviesite.db.sql import is_sqlite, run
from moviesite.operations import tasks
from moviesite.ratings.services import rate_film
from tests.accounts.test_deletion import leave
from tests.accounts.test_signing_in import signs_in
from tests.conftest import PASSWORD

sqlite_only = pytest.mark.skipif(not is_sqlite(), reason="PostgreSQL's files are its server's")


def test_the_admins_log_keeps_no_earlier_name_and_no_row_that_was_already_gone(admin_user, mei, omar, film):
    def log(row, action=CHANGE, message=""):
        LogEntry.objects.log_actions(admin_user.pk, [row], action, message)

    mei.display_name = "Secret name"
    mark, omars = rate_film(mei, film, score=8), rate_film(omar, film, score=4)
    gone, kept = mei.lists.create(name="Secret list"), mei.lists.create(name="Secret too")
    log(mei, message="Warned Secret name")
    log(kept, message=[{"changed": {"name": "entry", "object": "Secret note", "fields": ["Note"]}}])
    log(kept.entries.create(film=film, position=1))
    log(film, message="Merged")
    omars_description = str(omars)
    for row in (mark, gone, omars):
        log(row, DELETION)
        row.delete()

    leave(Member.objects.get(pk=mei.pk))

    assert {entry.object_repr for entry in LogEntry.objects.all()} == {"—", str(film), omars_description}
    assert {entry.get_change_message() for entry in LogEntry.objects.all()} == {
        "",
        "Merged",
        "Changed Note for entry “—”.",
    }


@pytest.fixture
def files_with_traces(transactional_db, settings):
    """A member writes and rewrites, as on a site that freed pages without zeroing them, and then leaves."""
    run("PRAGMA secure_delete=OFF")
    member = Member.objects.create_user("zanzibar", password=PASSWORD, bio="zanzibar " * 100)
    for number in range(200):
        member.lists.create(name=f"zanzibar {number}", description="zanzibar " * 50)
    member.lists.filter(name__endswith="0").delete()
    run("PRAGMA wal_checkpoint(FULL)")
    run("PRAGMA secure_delete=ON")
    signs_in("zanzibar", "a guess")
    leave(member)
    database = Path(connection.settings_dict["NAME"])
    # Left open, as a server's would be: closing the last connection empties the write-ahead log.
    with closing(sqlite3.connect(database)) as server:
        server.execute("SELECT count(*) FROM cache").fetchall()
        yield lambda: [
            file.name
            for folder in (database.parent, settings.DATA_DIR)
            for file in folder.glob("*.sqlite3*")
            if b"zanzibar" in file.read_bytes()
        ]


@sqlite_only
def test_housekeeping_leaves_no_text_of_theirs_in_any_sqlite_file(files_with_traces):
    assert files_with_traces()
    tasks.clear_expired.call_local()
    assert files_with_traces() == []
    assert not scrubbing.request_file().exists()


@sqlite_only
@pytest.mark.parametrize("begin", ["BEGIN", "BEGIN IMMEDIATE"])
def test_a_busy_database_is_scrubbed_the_next_time(files_with_traces, monkeypatch, begin):
    monkeypatch.setattr(scrubbing, "WAIT_SECONDS", 0)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute(begin).execute("SELECT count(*) FROM cache").fetchall()
        scrubbing.scrub_if_due()

    scrubbing.scrub_if_due()

    assert files_with_traces() == []


@sqlite_only
def test_a_database_too_large_to_rewrite_is_left_to_the_operator(files_with_traces, monkeypatch, caplog):
    monkeypatch.setattr(scrubbing, "LARGEST_REWRITTEN", 0)
    scrubbing.scrub_if_due()
    assert "run VACUUM" in caplog.text
    assert Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size == 0
