"""The backup file: a zip of tables and files, and a manifest that lists them with their checksums."""

import hashlib
import json
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from django.utils import timezone
from pydantic import BaseModel, ValidationError

from moviesite.core.errors import InputError
from moviesite.files.archives import ZIP_ERRORS, check_archive

KIND = "moviesite backup"
# Raise it when the layout changes, and go on reading every earlier one.
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
TABLES, FILES = "tables/", "files/"
BLOCK = 1 << 20
# The manifest and a line of rows are each read whole.
LARGEST_PIECE = 256 << 20


class Table(BaseModel):
    columns: list[str]
    rows: int
    last_id: int


class Manifest(BaseModel):
    kind: str = KIND
    format_version: int = FORMAT_VERSION
    made: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    sha256: dict[str, str]

    @property
    def files(self) -> list[str]:
        return [entry.removeprefix(FILES) for entry in self.sha256 if entry.startswith(FILES)]

    def __str__(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} rows in {len(self.tables)} tables, and {len(self.files):,} files"


def table_entry(table: str) -> str:
    return f"{TABLES}{table}.jsonl"


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK), b"")


def sync_folder(folder: Path) -> None:
    """A rename outlasts a power cut only once its folder is on the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.sha256: dict[str, str] = {}

    def add(self, entry: str, content: Iterable[bytes]) -> None:
        self.archive.compression = zipfile.ZIP_STORED if entry.endswith(".webp") else zipfile.ZIP_DEFLATED
        digest = hashlib.sha256()
        with self.archive.open(entry, "w", force_zip64=True) as packed, ThreadPoolExecutor(1) as packer:
            # Each block is compressed while the next is read.
            written = packer.submit(packed.write, b"")
            for block in content:
                digest.update(block)
                written.result()
                written = packer.submit(packed.write, block)
            written.result()
        self.sha256[entry] = digest.hexdigest()

    def add_file(self, name: str, source: Path) -> bool:
        """False if it is not there."""
        if FILES + name not in self.sha256:
            try:
                file = source.open("rb")
            except FileNotFoundError:
                return False
            with file:
                self.add(FILES + name, blocks(file))
        return True

    def finish(self, migrations: list[tuple[str, str]], tables: dict[str, Table]) -> Manifest:
        made = timezone.now().isoformat(timespec="seconds")
        manifest = Manifest(made=made, migrations=migrations, tables=tables, sha256=self.sha256)
        self.archive.writestr(MANIFEST, manifest.model_dump_json(), zipfile.ZIP_DEFLATED)
        return manifest


@contextmanager
def writing(path: Path, draft: Path) -> Iterator[Writer]:
    """`path` changes only once `draft` is whole and on the disk."""
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
                yield Writer(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


class Backup:
    """A file that has been read to its end and found whole."""

    def __init__(self, archive: zipfile.ZipFile, path: Path, room: int) -> None:
        self.archive, self.path = archive, path
        size = sum(entry.file_size for entry in archive.infolist())
        if size > room:
            raise InputError(f"{path} unpacks to {size >> 20:,} MB, but the data folder has {room >> 20:,} MB free.")
        check_archive(archive, str(path), room)
        self.manifest = self.read_manifest()
        self.check_entries()

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.path} is damaged: {cause}.")

    def read_manifest(self) -> Manifest:
        fields: Any = None
        if MANIFEST in self.archive.namelist() and self.archive.getinfo(MANIFEST).file_size <= LARGEST_PIECE:
            with self.archive.open(MANIFEST) as file:
                fields = json.loads(file.read(LARGEST_PIECE))
        if not isinstance(fields, dict) or fields.get("kind") != KIND:
            raise InputError(f"{self.path} is not a moviesite backup. Give a file that the `backup` command made.")
        version = fields.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise from_newer_version(self.path, f"its format is {version}, and this one reads up to {FORMAT_VERSION}")
        try:
            return Manifest.model_validate(fields)
        except ValidationError as error:
            raise self.damaged("its manifest is incomplete") from error

    def check_entries(self) -> None:
        listed = [MANIFEST, *map(table_entry, self.manifest.tables), *(FILES + name for name in self.manifest.files)]
        if not sorted(self.archive.namelist()) == sorted(listed) == sorted([MANIFEST, *self.manifest.sha256]):
            raise self.damaged("it does not hold what its manifest lists")
        for entry, expected in self.manifest.sha256.items():
            digest = hashlib.sha256()
            with self.archive.open(entry) as file:
                for block in blocks(file):
                    digest.update(block)
            if digest.hexdigest() != expected:
                raise self.damaged(f"{entry!r} does not match its checksum")

    def batches(self, table: str) -> Iterator[list[list[Any]]]:
        described, count = self.manifest.tables[table], 0
        with self.archive.open(table_entry(table)) as file:
            for line in iter(partial(file.readline, LARGEST_PIECE), b""):
                try:
                    rows = json.loads(line)
                    fits = set(map(type, rows)) == {list} and set(map(len, rows)) == {len(described.columns)}
                except (ValueError, TypeError, RecursionError):
                    fits = False
                if not fits:
                    raise self.damaged(f"the rows of {table} cannot be read")
                count += len(rows)
                yield rows
        if count != described.rows:
            raise self.damaged(f"{table} has {count:,} rows instead of {described.rows:,}")

    def unpack(self, name: str, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with self.archive.open(FILES + name) as packed, target.open("wb") as file:
            target.chmod(0o600)
            shutil.copyfileobj(packed, file, BLOCK)


def from_newer_version(path: Path, sign: str) -> InputError:
    return InputError(f"{path} was made by a newer version of moviesite ({sign}). Upgrade moviesite, then restore it.")


@contextmanager
def reading(path: Path, room: int) -> Iterator[Backup]:
    """`room` is the most bytes that it may unpack to."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    with file:
        is_zip = file.read(2) == b"PK"
        try:
            backup = Backup(zipfile.ZipFile(file), path, room)
        except (*ZIP_ERRORS, OSError, ValueError, OverflowError, RecursionError) as error:
            problem = f"is cut off or damaged ({error})" if is_zip else "is not a moviesite backup"
            raise InputError(f"{path} {problem}.") from error
        yield backup
