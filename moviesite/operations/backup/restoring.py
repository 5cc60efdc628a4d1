"""Replacing a site with a backup, whole or not at all."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, DataError, Error, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import Timeout

from moviesite.accounts.models import Member
from moviesite.core import locks
from moviesite.core.commands import Report
from moviesite.core.errors import InputError
from moviesite.db.bulk import collector_paused
from moviesite.db.sql import is_sqlite, large_cache, run
from moviesite.operations.backup import archive, databases, files, rows, schema, staging
from moviesite.operations.backup.archive import Backup
from moviesite.operations.backup.files import in_data_folder

UNCHANGED = "The site is as it was."
BRIEF_LOCKS = {locks.BACKUP, "secret_key"}


def restore(path: Path, *, force: bool = False, report: Report = lambda step, done: None) -> archive.Manifest:
    with site_to_ourselves(), locks.lock(locks.BACKUP):
        report("Checking the file", 0)
        with archive.reading(path, shutil.disk_usage(in_data_folder()).free) as backup:
            check_contents(backup)
            try:
                set_aside_damaged_database(force, report)
                staging.settle_files()
                if not force:
                    refuse_site_in_use()
                with collector_paused(), large_cache(), databases.all_or_nothing():
                    replace_database(backup, report)
                    report("Unpacking files", 0.9)
                    staging.stage(backup)
            except BaseException as error:
                # If the database cannot say whether it committed, the next start asks it again.
                with suppress(Error, OSError):
                    staging.settle_files()
                if isinstance(error, Error | OSError):
                    raise InputError(f"Cannot restore {path}: {str(error).strip()}\n{advice(error)}") from error
                raise
            finally:
                ContentType.objects.clear_cache()
        try:
            staging.settle_files()
        except OSError as error:
            raise InputError(f"The rows are restored, but not every file: {error}. Restore again.") from error
    return backup.manifest


def advice(error: Exception) -> str:
    if isinstance(error, DataError):
        return f"{UNCHANGED} This database cannot hold that value: correct it on the old site, and back up again."
    return UNCHANGED


@contextmanager
def site_to_ourselves() -> Iterator[None]:
    """The server, its workers and every long command hold a lock. A server or an import that starts waits."""
    names = {locks.SERVED, locks.IMPORT, *(file.stem for file in in_data_folder().glob("*.lock"))}
    with ExitStack() as held:
        for name in sorted(names - BRIEF_LOCKS):
            try:
                held.enter_context(locks.lock(name, timeout=0.5))
            except Timeout:
                raise InputError(
                    f"The site is being served, or a command is working on it ({name}.lock is held). "
                    "Stop it, then restore."
                ) from None
        yield


def check_contents(backup: Backup) -> None:
    if unknown := schema.unknown_migration(backup.manifest.migrations):
        raise archive.from_newer_version(backup.path, f"it has the migration {unknown}")
    for name in backup.manifest.files:
        if not files.is_kept(name):
            raise InputError(f"{backup.path} holds a file that has no place in a site: {name!r}.")


def set_aside_damaged_database(force: bool, report: Report) -> None:
    """A transaction cannot mend a SQLite file, and a damaged one is a common reason to restore."""
    if not is_sqlite() or not is_damaged():
        return
    file = Path(connection.settings_dict["NAME"])
    if not force:
        raise InputError(f"The site's database {file} is damaged. Add --force to set it aside and restore.")
    connection.close()
    aside = f"{file}.damaged-{timezone.now():%Y%m%d-%H%M%S}"
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{file}{suffix}").rename(aside + suffix)
    report(f"The damaged database is kept as {aside}", 0)


def is_damaged() -> bool:
    try:
        return run("PRAGMA quick_check(1)") != [("ok",)]
    except DatabaseError as error:
        if getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return True
        raise


def refuse_site_in_use() -> None:
    if Member._meta.db_table in connection.introspection.table_names() and (count := Member.objects.count()):
        raise InputError(
            f"This site already has members ({count:,}), and restoring replaces everything in it. "
            "Back it up if you may want it again, then add --force."
        )
    if schema.unknown_migration(schema.applied_migrations()):
        raise InputError("The database belongs to a newer version or to another program. Add --force to replace it.")


def own_tables() -> list[str]:
    """Those of any version. A PostgreSQL database may hold an operator's other tables too."""
    labels = {app for app, _name in schema.applied_migrations()}
    named = {
        *schema.tables_of(apps),
        MigrationRecorder.Migration._meta.db_table,
        settings.CACHES["default"]["LOCATION"],
    }
    present = connection.introspection.table_names()
    return [table for table in present if table in named or table.startswith(tuple(f"{label}_" for label in labels))]


def replace_database(backup: Backup, report: Report) -> None:
    report("Making the tables", 0.1)
    described = backup.manifest.tables
    # The site that is replaced may have given out more ids since, which links to it still hold.
    given_out = Counter(databases.last_ids()) | Counter({name: table.last_id for name, table in described.items()})
    databases.drop_tables(own_tables())
    state = schema.build_schema(backup.manifest.migrations)
    tables = schema.tables_of(state.apps)
    expected = {name: sorted(schema.columns_of(model)) for name, model in tables.items()}
    if expected != {name: sorted(table.columns) for name, table in described.items()}:
        raise backup.damaged("its tables are not those of its migrations")
    report("Loading rows", 0.3)
    with databases.loading(list(tables)):
        for name, model in tables.items():
            columns = described[name].columns
            databases.insert(model, columns, rows.for_database(model, columns, backup.batches(name)))
        report("Building indexes", 0.6)
    databases.continue_ids(tables, given_out)
    report("Migrating to this version", 0.8)
    state = schema.migrate_onward(state)
    # SQLite resets the id sequence of a table that a migration rebuilds.
    databases.continue_ids(schema.tables_of(state.apps), given_out)
    ContentType.objects.clear_cache()
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
