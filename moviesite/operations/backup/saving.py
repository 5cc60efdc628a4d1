"""Backing up a site while it runs."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from django.apps.registry import Apps
from django.db import Error
from django.utils import timezone
from django.utils.crypto import salted_hmac

from moviesite.core import locks
from moviesite.core.commands import has_pending_migrations
from moviesite.core.errors import InputError
from moviesite.db.sql import is_sqlite
from moviesite.operations.backup import archive, databases, files, rows, schema
from moviesite.operations.backup.files import in_data_folder
from moviesite.operations.backup.staging import settle_files

KEPT_BEFORE_MIGRATING = 3
MOST_SNAPSHOTS = 20


@dataclass(frozen=True)
class Saved:
    manifest: archive.Manifest
    missing_files: list[str]  # that rows name, but the site had already lost


def back_up(path: Path) -> Saved:
    try:
        path = path.resolve()
        check_destination(path)
        # One name for each site, so that the next backup clears away what a killed one left.
        draft = path.with_name(f".moviesite-{site_tag()}.partial")
        with locks.lock(locks.BACKUP), archive.writing(path, draft) as writer:
            settle_files()
            return write_site(writer)
    except OSError as error:
        cause = f"{error.strerror} ({error.filename})" if error.filename else error.strerror
        raise InputError(f"Cannot back up to {path}: {cause}. No earlier backup was changed.") from error
    except Error as error:
        raise InputError(f"Cannot back up, because the database cannot be read: {error}") from error


def site_tag() -> str:
    return salted_hmac("backup", str(in_data_folder())).hexdigest()[:12]


def check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Create it first.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Give the backup's own name, such as site.zip.")
    in_kept_folder = any(path.is_relative_to(in_data_folder(folder).resolve()) for folder in files.FOLDERS)
    if in_kept_folder or (path.parent == in_data_folder() and path.exists() and not zipfile.is_zipfile(path)):
        raise InputError(f"{path} is among the site's own files. Back up to another place.")


def write_site(writer: archive.Writer) -> Saved:
    missing_before: set[str] = set()
    for _attempt in range(MOST_SNAPSHOTS):
        with databases.snapshot():
            migrations, registry = checked_migrations(), schema.stored_apps()
            named = list(files.files_named_by_rows(registry))
            missing = {name for name in named if not writer.add_file(name, in_data_folder(name))}
            # A file may have just been deleted with its row. It is lost only if the next snapshot still names it.
            if missing <= missing_before:
                tables = write_tables(writer, registry)
                break
        missing_before = missing
    else:
        raise InputError("Files were being deleted faster than they could be backed up. Try again in a while.")
    for name in (*files.SINGLE_FILES, *files.files_in_folders()):
        writer.add_file(name, in_data_folder(name))
    return Saved(writer.finish(migrations, tables), sorted(missing))


def checked_migrations() -> list[schema.Key]:
    migrations = schema.applied_migrations()
    if not migrations:
        raise InputError(
            f"There is no site to back up in {in_data_folder()}. Check MOVIESITE_DATA_DIR and DATABASE_URL."
        )
    if unknown := schema.unknown_migration(migrations):
        raise InputError(f"The database is from a newer version of moviesite ({unknown}). Back it up with that one.")
    return migrations


def write_tables(writer: archive.Writer, registry: Apps) -> dict[str, archive.Table]:
    last_ids, models = databases.last_ids(), schema.tables_of(registry)
    tables = {
        name: archive.Table(columns=list(schema.columns_of(model)), rows=0, last_id=last_ids.get(name, 0))
        for name, model in models.items()
    }
    for name, table in tables.items():
        writer.add(archive.table_entry(name), rows.read_table(models[name], table))
    return tables


def back_up_before_migrating() -> Path | None:
    """Only an existing SQLite site that is behind the code. Raises `InputError` if it cannot be backed up."""
    if not is_sqlite() or not has_pending_migrations() or not (applied := schema.applied_migrations()):
        return None
    folder = in_data_folder("backups")
    path = folder / f"before-migrating-{timezone.now():%Y%m%d-%H%M%S}-at-{len(applied)}.zip"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot back up to {folder} before migrating: {error.strerror}.") from error
    back_up(path)
    earlier = sorted(set(folder.glob("before-migrating-*.zip")) - {path}, reverse=True)
    # A migration that fails at every restart must not push out the backup from before the upgrade.
    kept = [other for other in earlier if not other.match(f"*-at-{len(applied)}.zip")][: KEPT_BEFORE_MIGRATING - 1]
    for other in set(earlier).difference(kept):
        other.unlink()
    return path
