import datetime
import decimal
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError
from django.db import connection, models
from django.test.utils import isolate_apps

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.commands import has_pending_migrations
from moviesite.operations.backup import archive, back_up_before_migrating, databases, rows, schema
from moviesite.ratings.models import Mark
from recommender.services.schedule import is_precompute_due
from recommender.services.training import precompute
from tests.conftest import signed_in
from tests.operations.backup.sites import every_file, every_row, on_sqlite, restore_without_migrating, rows_in

only_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs DATABASE_URL")
only_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL is not backed up unasked")
KINDS_OF_FILE = {"secret_key", "posters", "avatars", "reference", "uploads", "tmdb-logo.svg"}
CLUBS_TABLES = {"screenings.Screening", "conversation.Reply", "conversation.Notification", "chat.Channel"}
CLUBS_TABLES |= {"chat.Message", "jellyfin.Server", "jellyfin.Link", "socialaccount.SocialAccount"}


def indexes_and_constraints():
    with connection.cursor() as cursor:
        return {
            table: sorted(map(str, connection.introspection.get_constraints(cursor, table).values()))
            for table in connection.introspection.table_names()
        }


def lose_everything(folder):
    with databases.all_or_nothing():
        databases.drop_tables(connection.introspection.table_names())
    shutil.rmtree(folder)
    folder.mkdir()


def test_a_restore_gives_back_every_row_and_file_and_the_site_retrains(full_site, run, file, folder, client):
    tables, files, indexes = every_row(), every_file(folder), indexes_and_constraints()
    assert [name for name, found in tables.items() if not found] == []
    assert tables.keys() >= CLUBS_TABLES
    assert {name.split("/")[0] for name in files} == KINDS_OF_FILE

    assert "Warning" not in run("backup", file).err
    lose_everything(folder)
    run("restore", file)

    assert every_row() == tables
    assert every_file(folder) == files
    assert indexes_and_constraints() == indexes
    for thing in (full_site.film, full_site.review, *full_site.screenings):
        assert signed_in(full_site.friend).get(thing.get_absolute_url()).status_code == 200
    assert client.get(full_site.film.get_absolute_url()).status_code == 200
    assert is_precompute_due()
    assert precompute(workers=1).reference_ratings == 2


@only_postgresql
def test_a_site_moves_from_postgresql_to_sqlite_and_back(full_site, run, file, folder, tmp_path):
    tables, files = every_row(), every_file(folder)
    run("backup", file)

    assert on_sqlite(tmp_path / "other", "restore", file).returncode == 0
    assert on_sqlite(tmp_path / "other", "backup", tmp_path / "from-sqlite.zip").returncode == 0
    lose_everything(folder)
    run("restore", tmp_path / "from-sqlite.zip")

    assert every_row() == tables
    assert every_file(folder) == every_file(tmp_path / "other") == files


@only_postgresql
def test_what_only_sqlite_can_hold_is_mended_or_named(backup, run, tmp_path):
    def move_up(statement, value):
        with closing(sqlite3.connect(tmp_path / "other/site.sqlite3")) as other, other:
            other.execute(statement, [value])
        on_sqlite(tmp_path / "other", "backup", backup)
        run("restore", backup, "--force")

    on_sqlite(tmp_path / "other", "restore", backup)
    move_up("UPDATE accounts_member SET bio = ?", "a\0b")
    with pytest.raises(CommandError, match=r"(?s)accounts_member.*display_name"):
        move_up("UPDATE accounts_member SET display_name = ?", "x" * 41)
    assert Mark.objects.get().member.bio == "a\ufffdb"


def test_only_a_nul_is_replaced_in_json():
    assert rows.json_without_nul(r'["\u0000", "\\u0000"]') == r'["\ufffd", "\\u0000"]'


def test_a_forced_restore_drops_later_rows_and_files_but_never_reuses_an_id(backup, run, folder):
    files = every_file(folder)
    later = Member.objects.create_user("later")
    (folder / "posters/later.webp").touch()

    run("restore", backup, "--force")

    assert list(Member.objects.values_list("username", flat=True)) == ["mei"]
    assert every_file(folder) == files
    assert Member.objects.create_user("next").pk > later.pk


@pytest.fixture
def go_back(run):
    """Leaves the site as an older version had it."""

    def restore_older_site():
        restore_without_migrating(Path(__file__).with_name("version-1.zip"))
        run("migrate", "sessions", "zero")
        assert has_pending_migrations()

    yield restore_older_site
    run("migrate")


def test_a_backup_from_an_older_version_is_restored_and_migrated(backup, go_back, run, folder):
    go_back()
    stored = schema.stored_apps().get_model("ratings", "Mark").objects
    marks = list(stored.order_by("pk").values("pk", "member", "film", "score", "moment"))
    deleted = schema.stored_apps().get_model("catalog", "Film").objects.create(title_en="Gone").pk
    databases.run("DELETE FROM catalog_film WHERE id = %s", deleted)
    run("backup", backup)
    lose_everything(folder)

    run("restore", backup)

    assert not has_pending_migrations()
    assert list(Mark.objects.order_by("pk").values(*marks[0])) == marks
    assert not Session.objects.exists()
    assert Film.objects.create(title_en="Next").pk > deleted


@only_sqlite
def test_a_site_that_is_behind_is_backed_up_before_migrating(backup, go_back, run, folder):
    assert back_up_before_migrating() is None
    go_back()
    (folder / "backups").mkdir()
    state = len(schema.applied_migrations())
    earlier = [folder / f"backups/before-migrating-200{at}0101-000000-at-{at}.zip" for at in (1, 2, 3)]
    for path in (*earlier, folder / f"backups/before-migrating-20040101-000000-at-{state}.zip"):
        path.touch()

    made = back_up_before_migrating()

    assert sorted((folder / "backups").iterdir()) == [*earlier[1:], made]
    assert len(rows_in(made, "ratings_mark")) == 40
    run("restore", made, "--force")
    assert Mark.objects.count() == 40


@isolate_apps("moviesite.operations")
def test_kinds_of_column_that_a_later_model_may_have_come_back_too(file):
    class Later(models.Model):  # noqa: DJ008
        blob = models.BinaryField()
        span = models.DurationField()
        price = models.DecimalField(max_digits=8, decimal_places=2)
        time = models.TimeField()

        class Meta:
            app_label = "operations"

    with connection.schema_editor() as editor:
        editor.create_model(Later)
    name, table = Later._meta.db_table, archive.Table(columns=list(schema.columns_of(Later)), rows=0, last_id=0)
    try:
        span, time = datetime.timedelta(3, 4, 5), datetime.time(1, 2, 3, 4)
        Later.objects.create(blob=b"\0\xff", span=span, price=decimal.Decimal("0.10"), time=time)
        before = list(Later.objects.values())
        with archive.writing(file, file.with_suffix(".draft")) as writer:
            writer.add(archive.table_entry(name), rows.read_table(Later, table))
            writer.finish([], {name: table})
        Later.objects.all().delete()
        with archive.reading(file, 1 << 20) as read:
            databases.insert(Later, table.columns, rows.for_database(Later, table.columns, read.batches(name)))
        assert list(Later.objects.values()) == before
    finally:
        databases.drop_tables([name])
