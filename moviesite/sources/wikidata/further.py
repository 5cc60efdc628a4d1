"""A member asks Wikidata for a title that the site's search did not find, and adds the film that they choose."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from moviesite.catalog.adding import NewFilm, add_film, known_film
from moviesite.catalog.models import Film, Source
from moviesite.catalog.names import is_chinese
from moviesite.core.errors import InputError
from moviesite.imports.rows import FilmRow
from moviesite.merging.films import is_an_import_running
from moviesite.sources.wikidata.client import NUMBER, TOO_OFTEN, Client, NoAnswerError
from moviesite.sources.wikidata.filling import load_items, rows_of
from moviesite.sources.wikidata.items import describe, named, year_in
from moviesite.sources.wikidata.models import Enrichment
from moviesite.sources.wikidata.pacing import hold_off, is_on
from moviesite.web import limits

SECONDS = 10
PER_MEMBER, PER_SITE = 6, 15  # a minute
MOST_FOUND = 12


@contextmanager
def asking_for(member_id: int) -> Iterator[Client]:
    """Every failure becomes an `InputError`. It does not queue behind the worker, since a person is waiting."""
    state = Enrichment.current()
    if not is_on():
        raise InputError(_("This site does not ask Wikidata."))
    try:
        limits.count(f"wikidata {member_id}", PER_MEMBER, 60)
        limits.count("wikidata", PER_SITE, 60)
    except limits.RateLimitError as error:
        raise InputError(_("That is a lot to ask of Wikidata. Try again in %(seconds)d s.") % vars(error)) from error
    unreachable = InputError(_("Wikidata cannot be reached just now. Try again later, or add the film yourself."))
    if state.error == TOO_OFTEN and state.seconds_to_wait:
        raise unreachable
    try:
        with closing(Client(state.contact, SECONDS, state.address)) as client:
            yield client
    except NoAnswerError as error:
        if str(error) == TOO_OFTEN:
            Enrichment.change(error=TOO_OFTEN)
            hold_off(error.wait)
        raise unreachable from error


def look_further(member_id: int, query: str) -> dict[str, FilmRow]:
    """Films and series by item number: those of a year that ends the query first, and then the best known."""
    start, _space, end = query.rpartition(" ")
    year = year_in(f"{end.strip('()')}-") if start else None
    titles = [query, start.strip()] if year else [query]
    with asking_for(member_id) as client:
        # The search finds the beginnings of names, but under a common word its 50 hits may hold no film.
        exact = set().union(*named(client, [(title, None) for title in titles]).values())
        numbers = exact.union(client.search(titles[-1], "zh" if is_chinese(query) else "en"))
        items = [item for item in describe(client, numbers).values() if item.kind]
    items.sort(key=lambda item: (year not in item.years, item.number not in exact, -item.articles, item.number))
    return rows_of(items[:MOST_FOUND])


def film_here(row: FilmRow) -> Film | None:
    return known_film(as_new_film(row))


def as_new_film(row: FilmRow) -> NewFilm:
    """Without the TMDB id, which alone does not prove that a film here is the same."""
    ids = [(source, value) for source, value in row.ids if source != Source.TMDB]
    return NewFilm(row.title.chinese, row.title.english, row.original_title, row.year, ids=ids)


def add_from_wikidata(member_id: int, number: str) -> Film:
    """It counts as a film added by hand. The facts are fetched again, so that none comes from the member's browser."""
    if NUMBER.fullmatch(number) and (film := known_film(NewFilm(ids=[(Source.WIKIDATA, number)]))):
        return film
    with asking_for(member_id) as client:
        items = [item for item in describe(client, [number] if NUMBER.fullmatch(number) else []).values() if item.kind]
    if not (row := rows_of(items).get(number)):
        raise InputError(_("Wikidata has no such film."))
    with transaction.atomic():
        if is_an_import_running():
            raise InputError(_("An import is running and may be using these films. Try again when it has finished."))
        film = add_film(member_id, as_new_film(row))
        load_items(items)
        return film_here(row) or film
