"""Which of the site's films each row surely is. A wrong join is worse than a duplicate."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from moviesite.catalog.models import LoadedRow, Source
from moviesite.catalog.names import is_chinese
from moviesite.imports.candidates import Candidate
from moviesite.imports.matching import Matcher
from moviesite.imports.rows import FilmRow, Name
from moviesite.merging.duplicates import conflicts


class Claim(NamedTuple):
    films: list[int]  # several are twins, and none means a new film
    is_doubtful: bool = False  # it may be a film that the site has
    is_likely: bool = False  # its one film is not certain


def claim_films(rows: Mapping[str, FilmRow], earlier: Mapping[str, int], *, take_likely: bool) -> dict[str, Claim]:
    """Rows and their earlier films are by key."""
    matcher = Matcher(list(rows.values()))
    found = {key: matcher.find(row) for key, row in rows.items()}
    copies = {key: copies_of(row, matcher) if found[key].choices or matcher.hidden else [] for key, row in rows.items()}
    likely = {key for key in rows if take_likely and len(found[key].candidates) == 1 and not copies[key]} - {*earlier}
    copies |= {key: found[key].candidates for key in likely}
    wanted = Counter(copy.film.pk for some in copies.values() for copy in some)
    # A source lists a film once, so the film of one of its rows is not another's.
    owners = {
        (film_id, key.partition(":")[0])
        for key, film_id in LoadedRow.objects.filter(film__in=wanted).values_list("key", "film")
    }
    claims = {}
    for key, row in rows.items():
        own = earlier.get(key)
        sure = [
            copy
            for copy in copies[key]
            if copy.film.pk == own
            or shares_an_id(copy, row)
            or (wanted[copy.film.pk] == 1 and (copy.film.pk, key.partition(":")[0]) not in owners)
        ]
        if any(conflicts(first.ids, second.ids) for first, second in combinations(sure, 2)):
            sure = [copy for copy in sure if shares_an_id(copy, row)][:1]
        films = [copy.film.pk for copy in sure]
        if own and own not in films:
            # An admin has changed it beyond what the row says, so the row cannot vouch for a twin.
            films = [own]
        claims[key] = Claim(
            films, is_doubtful=bool(found[key].choices) and not films, is_likely=key in likely and bool(films)
        )
    return claims


def shares_an_id(candidate: Candidate, row: FilmRow) -> bool:
    return any(one in candidate.ids for one in row.ids if one[0] != Source.MOVIELENS)


def copies_of(row: FilmRow, matcher: Matcher) -> list[Candidate]:
    """The films that the row would surely mean if it had only its Chinese names, or only its others, or one id."""
    copies: dict[Candidate, None] = {}
    for part in dict.fromkeys(parts_of(row)):
        found = matcher.find(part)
        if len(found.candidates) == 1 and not found.is_loose:
            copies[found.candidates[0]] = None
        if twin := matcher.unlisted_twin(part):
            copies[twin] = None
    return [copy for copy in copies if shares_an_id(copy, row) or not conflicts(copy.ids, set(row.ids))]


def parts_of(row: FilmRow) -> Iterator[FilmRow]:
    yield row
    if len(row.ids) > 1:
        yield from (row._replace(ids=(one,)) for one in row.ids)
    for chinese, title in ((True, Name("", row.title.chinese)), (False, Name(row.title.english, ""))):
        original = row.original_title if is_chinese(row.original_title) == chinese else ""
        aliases = tuple(name for name in row.aliases if is_chinese(name) == chinese)
        if (part := row._replace(title=title, original_title=original, aliases=aliases, ids=())).names:
            yield part
