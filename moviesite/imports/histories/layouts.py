"""Which kind of table a header belongs to."""

from moviesite.files.tables import NoHeaderError, Table, find_columns
from moviesite.imports.histories import (
    criticker,
    douban,
    imdb,
    letterboxd,
    movielens,
    neodb,
    own,
    simkl,
    typed,
    yamtrack,
)
from moviesite.imports.histories.reading import Layout

EXPORTED = [
    own.LAYOUT,
    *douban.LAYOUTS,
    imdb.LAYOUT,
    letterboxd.LAYOUT,
    neodb.LAYOUT,
    neodb.REVIEWS,
    *movielens.LAYOUTS,
    simkl.LAYOUT,
    yamtrack.LAYOUT,
    criticker.LAYOUT,
]
EVERY_NAME = {
    name: [name]
    for layout in (*EXPORTED, *letterboxd.LISTS, douban.NOT_FILMS, typed.SPREADSHEET)
    for names in layout.headers.values()
    for name in names
}
"""Finds the header row, before its layout is known."""


def layout_of(table: Table) -> Layout:
    if layout := next((layout for layout in EXPORTED if layout.fits(table)), None):
        return layout
    fields = find_columns(table.header, typed.HEADERS).keys()
    if "movieId" in table.header and ("userId" in table.header or "rating" not in fields):
        raise movielens.data_set_error(table.name)
    if douban.NOT_FILMS.fits(table) and not typed.FILM_KEYS & fields:
        return douban.NOT_FILMS
    if "rating" not in fields and (layout := next((one for one in letterboxd.LISTS if one.fits(table)), None)):
        return layout
    if not typed.FILM_KEYS & fields:
        raise NoHeaderError(table.name)
    return typed.IMPORT_FORMAT if typed.is_import_format(table) else typed.SPREADSHEET
