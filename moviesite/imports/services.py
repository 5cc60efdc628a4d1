"""An operator's import, the same by command and in the admin. A file is read whole before anything is stored."""

from pathlib import Path

from moviesite.core import locks
from moviesite.db.bulk import collector_paused
from moviesite.files.encodings import Encoding
from moviesite.files.tables import read_file
from moviesite.imports.data_sets import import_as_members, import_as_reference
from moviesite.imports.deletions import deletions_explained
from moviesite.imports.readers.bundle import is_bundle, open_bundle
from moviesite.imports.readers.cells import DateOrder, asking_for_encoding
from moviesite.imports.readers.datasets import read_data_set
from moviesite.imports.readers.sheet import read_sheet
from moviesite.imports.report import ImportReport
from moviesite.imports.rows import DataSet, Sheet
from moviesite.imports.sheets import import_sheet


def import_path(
    path: Path,
    *,
    as_members: bool = False,
    scale: int | None = None,
    dates: DateOrder | None = None,
    encoding: Encoding | None = None,
) -> ImportReport:
    name = path.resolve().name
    with collector_paused():
        return store(read_path(path, name, scale=scale, dates=dates, encoding=encoding), name, as_members=as_members)


@collector_paused()
@asking_for_encoding()
def read_path(
    path: Path, name: str, *, scale: int | None, dates: DateOrder | None, encoding: Encoding | None = None
) -> Sheet | DataSet:
    if not is_bundle(path):
        return read_sheet(read_file(path), name, scale=scale, dates=dates, encoding=encoding)
    with open_bundle(path, name) as bundle:
        return read_data_set(bundle, name, encoding)


@collector_paused()
def store(data: Sheet | DataSet, name: str, *, as_members: bool) -> ImportReport:
    with locks.lock(locks.IMPORT), deletions_explained():
        if isinstance(data, Sheet):
            return import_sheet(data)
        return import_as_members(data) if as_members else import_as_reference(data, name.removesuffix(".zip"))
