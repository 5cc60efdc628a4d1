"""Load another site's file. It is read whole first, so a bad one changes nothing."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

from django.utils.translation import gettext as _
from pydantic import ValidationError

from moviesite.catalog.models import Authority
from moviesite.catalog.provenance import RELATIONS, Facts
from moviesite.core.errors import InputError
from moviesite.db.bulk import collector_paused
from moviesite.imports.rows import FilmRow, Name
from moviesite.sources.loading import Loaded, Loader, Report
from moviesite.sources.transfer.format import FORMAT, SOURCES, VERSION, Entry, FactGroup, Header

MOST_MEGABYTES, MOST_FILMS, LONGEST_LINE = 500, 500_000, 100_000


def load_file(path: Path, report: Report | None = None) -> Loaded:
    sources_by_row = read_file(path)
    return Loader(Authority.BUILT_IN, sources_by_row).load(sources_by_row, report)


@collector_paused()
def read_file(path: Path) -> dict[FilmRow, Facts]:
    try:
        if path.stat().st_size > MOST_MEGABYTES * 10**6:
            raise InputError(_("A catalogue file may be up to %(limit)d MB.") % {"limit": MOST_MEGABYTES})
        with path.open("rb") as file:
            rows = list(read_rows(file, expected=read_header(file.readline(LONGEST_LINE)).films))
    except OSError as error:
        raise InputError(_("Cannot read %(path)s: %(reason)s.") % {"path": path, "reason": error.strerror}) from error
    return dict(rows)


def read_header(line: bytes) -> Header:
    try:
        header = Header.model_validate_json(line)
    except ValidationError:
        header = None
    if header is None or header.format != FORMAT:
        raise InputError(_("This file was not written by export_catalog. For a table of films, use import_data."))
    if header.version != VERSION:
        message = _("This catalogue file is in version %(version)d of the format. Upgrade this site to load it.")
        raise InputError(message % {"version": header.version})
    if header.films > MOST_FILMS:
        raise InputError(_("A catalogue file may hold up to %(limit)d films.") % {"limit": MOST_FILMS})
    return header


def read_rows(file: BinaryIO, expected: int) -> Iterator[tuple[FilmRow, Facts]]:
    shared_name = cache(Name)  # one object for each person, however many films name them
    count = 0
    for count, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), b""), 1):
        if count > expected:
            break
        entry = read_entry(line, count + 1)
        values = FactGroup().model_dump()
        sources: Facts = {}
        for name, group in entry.facts.items():
            values.update((fact, getattr(group, fact)) for fact in group.model_fields_set)
            sources.update(dict.fromkeys(sorted(group.model_fields_set), SOURCES[name].value))
        values.update({relation: tuple(shared_name(*pair) for pair in values[relation]) for relation in RELATIONS})
        values["series"] = values["series"] and Name(*values["series"])
        title, summary = (Name(values.pop(f"{fact}_en"), values.pop(f"{fact}_zh")) for fact in ("title", "summary"))
        ids = tuple((source.value, value) for source, value in entry.ids)
        row = FilmRow(title=title, summary=summary, ids=ids, aliases=tuple(entry.other_names), **values)
        if not any((*title, row.original_title)):
            raise damaged(count + 1, _("it has no title"))
        yield row, sources
    if count != expected:
        message = _("This catalogue file should hold %(count)d films, and does not. Copy it again.")
        raise InputError(message % {"count": expected})


def read_entry(line: bytes, number: int) -> Entry:
    if len(line) > LONGEST_LINE:
        raise damaged(number, _("it is longer than %(limit)d bytes") % {"limit": LONGEST_LINE})
    try:
        return Entry.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(number, f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()) from error


def damaged(number: int, reason: str) -> InputError:
    message = _("Line %(line)d of the catalogue file cannot be read: %(reason)s.")
    return InputError(message % {"line": number, "reason": reason})
