"""Which reader an upload goes to: by what a ZIP holds, by a workbook's sheets, or by a table's header."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files.tables import NoHeaderError, Rows, Table, find_table, is_workbook, read_sheets
from moviesite.imports.histories import douban, files, letterboxd, neodb, own, trakt, typed
from moviesite.imports.histories.archive import Archive
from moviesite.imports.histories.layouts import EVERY_NAME, layout_of
from moviesite.imports.histories.reading import Layout, Part, Reading, not_finished
from moviesite.imports.readers.bundle import Files, outermost_folder
from moviesite.imports.readers.statuses import UNFINISHED, status_of
from moviesite.ratings.incoming import WATCHED, WISH

TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
MAX_FILES = 2000
STATUS_SHEETS = {douban.WATCHED_SHEET: WATCHED, douban.WISH_SHEET: WISH, douban.WATCHING_SHEET: ""}

Found = tuple[Layout, Part]


def read_bundle(reading: Reading, bundle: Files) -> None:
    if len(bundle) > MAX_FILES:
        message = _("%(file)s holds more than %(limit)d files.")
        raise InputError(message % {"file": reading.name, "limit": MAX_FILES})
    archive = Archive(reading, bundle)
    tables = [path for path in bundle if path.suffix in TABLE_SUFFIXES]
    current = [path for path in tables if path.parent.name not in letterboxd.OTHER_FOLDERS]

    def outermost(paths: list[PurePosixPath]) -> list[PurePosixPath]:
        folder = outermost_folder(paths, reading.name)
        return sorted(path for path in paths if path.parent == folder)

    if paths := sorted(path for path in bundle if trakt.FILES.search(str(path))):
        trakt.read_documents(reading, trakt_documents(archive, paths))
    elif paths := outermost([path for path in current if path.stem in neodb.FILES]):
        read_tables(reading, whole_tables(archive, paths))
    elif (paths := outermost([path for path in current if path.stem in letterboxd.FILES])) and is_letterboxd(
        found := whole_tables(archive, paths)
    ):
        reading.formats.append(str(letterboxd.LAYOUT.name))
        letterboxd.read_parts(reading, (part for _layout, part in found))
        for path in sorted(path for path in tables if path.parent == paths[0].parent / letterboxd.LISTS_FOLDER):
            # Letterboxd writes UTF-8, so a list whose encoding is in doubt is a damaged one.
            with archive.setting_aside(path, may_ask=False):
                for _layout, part in tables_in(archive, path):
                    letterboxd.read_list(reading, part)
    elif paths := outermost([*current, *(path for path in bundle if path.suffix == ".json")]):
        for path in paths:
            with archive.setting_aside(path):
                read_content(reading, archive.content(path), path.name, path.name)
    else:
        raise NoHeaderError(reading.name)
    archive.report_unread()


def trakt_documents(archive: Archive, paths: list[PurePosixPath]) -> Iterator[tuple[str, object]]:
    for path in paths:
        with archive.setting_aside(path):
            document = files.parse_json(archive.content(path), path.name)
            if not isinstance(document, list):
                raise NoHeaderError(path.name)
        if path not in archive.unread:
            yield path.name, document


def tables_in(archive: Archive, path: PurePosixPath) -> list[Found]:
    return find_tables(archive.reading, archive.content(path), path.name, path.name)


def whole_tables(archive: Archive, paths: list[PurePosixPath]) -> list[Found]:
    """Each is read to its end here, so that a damaged one is left out before they are joined."""
    found = []
    for path in paths:
        with archive.setting_aside(path):
            for layout, part in tables_in(archive, path):
                rows = list(islice(part.table.rows, files.MAX_ROWS + 1))
                found.append((layout, part._replace(table=replace(part.table, rows=iter(rows)))))
    return found


def is_letterboxd(tables: list[Found]) -> bool:
    """IMDb and MovieLens name a file `ratings.csv` too."""
    return bool(tables) and all(layout is letterboxd.LAYOUT for layout, _part in tables)


def read_content(reading: Reading, content: bytes, name: str, label: str = "") -> None:
    if not files.is_json(content):
        read_tables(reading, find_tables(reading, content, name, label))
    elif own.is_own(document := files.parse_json(content, name)):
        own.read_document(reading, document)
    elif entries := neodb.shelved(document):
        neodb.read_shelf(reading, entries, label)
    elif trakt.is_trakt(document):
        trakt.read_documents(reading, [(label, document)])
    else:
        raise NoHeaderError(name)


def read_tables(reading: Reading, tables: list[Found]) -> None:
    for layout, part in tables:
        reading.formats.append(str(layout.name))
        if part.status:
            layout.read(reading, part)
        else:
            reading.skip_all(part, not_finished)


def find_tables(reading: Reading, content: bytes, name: str, label: str) -> list[Found]:
    if is_workbook(content):
        return workbook_tables(reading, content, name, label)
    return [csv_table(files.read_text(content, name, reading.encoding), name, label)]


def csv_table(text: str, name: str, label: str) -> Found:
    layout, part = recognised(files.parse_csv(typed.with_doubled_quotes(text), name, EVERY_NAME), label)
    return layout, part if layout.is_typed else part._replace(table=files.checked_for_cut(part.table, text))


def recognised(table: Table, label: str, status: str = WATCHED) -> Found:
    layout = layout_of(table)
    return layout, Part(table.headed(layout.headers), label, status)


def workbook_tables(reading: Reading, content: bytes, name: str, label: str) -> list[Found]:
    """The sheets that are named for a status and, unless one says watched, the fullest of the rest."""
    sheets = read_sheets(content, name, files.MAX_UNPACKED_WORKBOOK_BYTES)
    if {douban.WATCHED_SHEET, *douban.OTHER_SHEETS} & sheets.keys():
        return status_sheets(reading, sheets, name)
    found = {}
    for title, rows in sheets.items():
        with suppress(NoHeaderError):
            found[title] = recognised(find_table(name, rows, EVERY_NAME), label, sheet_status(title))
    if not found:
        raise NoHeaderError(name)
    others = sorted((title for title in found if not status_of(title)), key=lambda title: -fullness(found[title]))
    for title in others if WATCHED in map(status_of, found) else others[1:]:
        del found[title]
        reading.notes.append(unread_sheet_note(title))
    return list(found.values())


def unread_sheet_note(title: str) -> str:
    return _("The sheet “%(sheet)s” was not read. To import it, save it as a file of its own.") % {"sheet": title}


def sheet_status(title: str) -> str:
    """Empty for a sheet of films that were only begun."""
    status = status_of(title) or WATCHED
    return "" if status == UNFINISHED else status


def fullness(found: Found) -> int:
    return len(found[1].table.columns)


def status_sheets(reading: Reading, sheets: dict[str, Rows], name: str) -> list[Found]:
    found = []
    for title, status in STATUS_SHEETS.items():
        rows = list(islice(sheets.get(title, ()), 2))
        if len(rows) > 1:
            found.append(recognised(find_table(name, chain(rows, sheets[title]), EVERY_NAME), title, status))
        elif status == WATCHED:
            reading.notes.append(douban.empty_backup_note())
    if rows := list(islice(sheets.get(title := douban.REVIEW_SHEET, ()), 1)):
        if douban.REVIEWED_FILM in rows[0][1]:
            found.append(recognised(find_table(name, chain(rows, sheets[title]), EVERY_NAME), title))
        else:
            reading.notes.append(unread_sheet_note(title))
    return found
