"""Sites to back up, and all that they hold."""

import json
import os
import subprocess
import sys
import zipfile
from hashlib import sha256

import pytest
from django.apps import apps

from moviesite.operations.backup import restoring, schema

AWKWARD = "花樣年華 🎬 'single' \"double\" \\N \\. \\u0000 %s 100% \t tab\r\nline\u2028 \x1b\x7f NULL é"
REBUILT = ("models", "backups", "numba", "queue", "limits", "site.sqlite3")


def every_row():
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    }


def every_file(folder):
    files = {str(file.relative_to(folder)): file for file in folder.rglob("*") if file.is_file()}
    return {
        name: file.read_bytes()
        for name, file in files.items()
        if not name.startswith(REBUILT) and not name.endswith(".lock")
    }


def on_sqlite(folder, *arguments, prelude=""):
    """Run a command in a process of its own, on the SQLite site in `folder`. `prelude` is Python to run first."""
    environment = {"MOVIESITE_DATA_DIR": str(folder), "DJANGO_SETTINGS_MODULE": "moviesite.settings"}
    program = f"import django; django.setup()\n{prelude}\nfrom moviesite.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)],
        env=os.environ | environment | {"DATABASE_URL": ""},
        capture_output=True,
        text=True,
        timeout=300,
    )


def restore_without_migrating(backup):
    """Leaves the database as the version that made the backup had it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schema, "migrate_onward", lambda state: state)
        patch.setattr(restoring, "emit_post_migrate_signal", lambda **options: None)
        restoring.restore(backup, force=True)


def entries_of(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows_in(backup, table):
    entries = entries_of(backup)
    columns = json.loads(entries["manifest.json"])["tables"][table]["columns"]
    lines = entries[f"tables/{table}.jsonl"].splitlines()
    return [dict(zip(columns, row, strict=True)) for line in lines for row in json.loads(line)]


def rewrite(backup, entries=None, *, with_checksums=True, **fields):
    """An entry of None is taken out."""
    contents = entries_of(backup) | (entries or {})
    manifest = json.loads(contents.pop("manifest.json")) | fields
    contents = {name: content for name, content in contents.items() if content is not None}
    if with_checksums:
        manifest["sha256"] = {name: sha256(content).hexdigest() for name, content in contents.items()}
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in (contents | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
