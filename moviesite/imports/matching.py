"""Which film a row means, and how surely: by id, or else by names and facts as `catalog.likeness` weighs them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from moviesite.catalog.likeness import MOST_YEARS_APART, Certainty, compare, match_names, years_apart
from moviesite.catalog.models import Film, NameKey, OutsideId, Person, Source
from moviesite.catalog.names import fold
from moviesite.catalog.titles import keys_to_look_up, read_title
from moviesite.db.bulk import batches
from moviesite.imports.candidates import Candidate, describe_row, load_candidates
from moviesite.imports.rows import FilmRow

COMPARED_LABELS = ["directors", "cast", "countries", "genres"]
# More films than this, in about one year, share only a name like “Untitled”.
MOST_NAMESAKES = 50


class Found(NamedTuple):
    candidates: list[Candidate]  # one is the row's film, several are an ambiguous row, and none a new film
    certainty: Certainty = Certainty.SURE
    possible: Sequence[Candidate] = ()  # where there is no candidate: films too doubtful to join without asking

    @property
    def is_loose(self) -> bool:
        return self.certainty < Certainty.SURE

    @property
    def choices(self) -> list[Candidate]:
        return [*self.candidates, *self.possible]

    def without(self, unwanted: Iterable[Candidate]) -> "Found":
        gone = set(unwanted)
        candidates, possible = ([one for one in films if one not in gone] for films in (self.candidates, self.possible))
        return Found(candidates, self.certainty, possible) if candidates or possible else Found([])

    def in_doubt(self) -> "Found":
        return Found([], Certainty.POSSIBLE, self.choices) if self.choices else self


class Namesakes:
    """Films that share a key, grouped by year and by the sources of their ids.

    A row passes over whole groups, so thousands of films with one title and different ids cost it nothing.
    """

    def __init__(self) -> None:
        self.groups: dict[tuple[int | None, frozenset[str]], dict[Candidate, None]] = {}

    def add(self, candidate: Candidate) -> None:
        for group in self.groups.values():
            group.pop(candidate, None)
        self.groups.setdefault((candidate.film.year, candidate.sources), {})[candidate] = None

    def open_to(self, row: FilmRow) -> Iterator[Candidate]:
        """Those from about its year that have no id from any of its sources."""
        for (year, sources), group in self.groups.items():
            if is_near(year, row.year) and sources.isdisjoint(source for source, _value in row.ids):
                yield from group


class Matcher:
    """Holds only the part of the catalogue that the given rows could mean."""

    def __init__(self, rows: Sequence[FilmRow], member_id: int | None = None) -> None:
        """Unlisted films are hidden, except this member's own."""
        relations = [relation for relation in COMPARED_LABELS if any(getattr(row, relation) for row in rows)]
        self.by_pk = load_candidates({*films_by_name(rows), *films_by_director(rows), *films_by_id(rows)}, relations)
        self.by_id = {outside_id: one for one in self.by_pk.values() for outside_id in one.ids}
        self.claimed: defaultdict[tuple[str, str], list[Candidate]] = defaultdict(list)
        self.by_key: defaultdict[str, Namesakes] = defaultdict(Namesakes)
        self.hidden = {pk for pk, candidate in self.by_pk.items() if not candidate.film.listed}
        for unlisted in batches(sorted(self.hidden)):
            self.hidden -= set(Film.objects.open_to(member_id).filter(pk__in=unlisted).values_list("pk", flat=True))
        for candidate in self.by_pk.values():
            self.index(candidate)

    def index(self, candidate: Candidate) -> None:
        """Call it again when the film gains a name, a year or an id."""
        for key in match_keys(candidate, candidate.film.year):
            self.by_key[key].add(candidate)

    def add_id(self, candidate: Candidate, outside_id: tuple[str, str]) -> None:
        candidate.ids.add(outside_id)
        self.by_id[outside_id] = candidate

    def claim_ids(self, candidate: Candidate, ids: Iterable[tuple[str, str]]) -> None:
        """Ids that a member's earlier files gave the film. They are not stored, but they tell namesakes apart."""
        for outside_id in set(ids) - candidate.ids:
            candidate.ids.add(outside_id)
            self.claimed[outside_id].append(candidate)
        self.index(candidate)

    def find(self, row: FilmRow) -> Found:
        """Among the films that are not hidden."""
        return self.find_among(row, hidden=False)

    def unlisted_twin(self, row: FilmRow) -> Candidate | None:
        """The hidden film that a row with no other film surely means. Nobody can be asked about it."""
        found = self.find_among(row, hidden=True) if self.hidden else Found([])
        return None if found.is_loose else min(found.candidates, key=lambda one: one.film.pk, default=None)

    def find_among(self, row: FilmRow, *, hidden: bool) -> Found:
        with_an_id = [self.by_id.get(outside_id) for outside_id in row.ids]
        for trust, (found, (source, _value)) in enumerate(zip(with_an_id, row.ids, strict=True)):
            if found is None or (found.film.pk in self.hidden) != hidden or found.conflicts_with(row.ids[:trust]):
                continue
            # Each MovieLens set numbers its films afresh, so that id alone proves nothing.
            if source != Source.MOVIELENS or not found.keys.isdisjoint(map(fold, row.names)):
                return Found([found])
        named = dict.fromkeys(filter(None, with_an_id))
        named.update((one, None) for outside_id in row.ids for one in self.claimed.get(outside_id, ()))
        is_crowded = False
        for key in sorted(match_keys(row, row.year) & self.by_key.keys()):
            namesakes = (one for one in self.by_key[key].open_to(row) if (one.film.pk in self.hidden) == hidden)
            first = list(islice(namesakes, MOST_NAMESAKES + 1))
            is_crowded |= len(first) > MOST_NAMESAKES and key in map(fold, row.names)
            named.update(dict.fromkeys(first))
        allowed = [one for one in named if (one.film.pk in self.hidden) == hidden and not one.conflicts_with(row.ids)]
        best = best_matches(row, allowed)
        return best.in_doubt() if is_crowded and len(best.candidates) == 1 else best


def best_matches(row: FilmRow, candidates: Sequence[Candidate]) -> Found:
    if not candidates:
        return Found([])
    new, ranked = describe_row(row), defaultdict(list)
    for candidate in candidates:
        known = candidate.describe()
        certainty = compare(new, known)
        # Among sure matches, the one with the row's very name and year wins. Lesser ones are not ranked.
        closeness = (years_apart(new, known) == 0, match_names(new, known)) if certainty == Certainty.SURE else ()
        ranked[certainty, closeness].append(candidate)
    (certainty, _closeness), best = max(ranked.items(), key=lambda item: item[0])
    if certainty == Certainty.DIFFERENT:
        return Found([])
    return Found(best).in_doubt() if certainty == Certainty.POSSIBLE else Found(best, certainty)


def match_keys(film: Candidate | FilmRow, year: int | None) -> set[str]:
    """Two films are compared only if they have one of these in common."""
    return {key for name in film.names for key in read_title(name).keys} | director_keys(film.directors, year)


def director_keys(directors: Iterable[tuple[str, str]], year: int | None) -> set[str]:
    """By these a Chinese title meets its other translations."""
    return {f"{year} {chinese}" for _english, chinese in directors if chinese and year}


def is_near(year: int | None, other: int | None) -> bool:
    return not (year and other) or abs(year - other) <= MOST_YEARS_APART


def films_by_name(rows: Sequence[FilmRow]) -> Iterator[int]:
    years = defaultdict(set)
    for row in rows:
        for key in {key for name in row.names for key in keys_to_look_up(name)}:
            years[key].add(row.year)
    # If every row has an id of one kind, a film with such an id is either found by it or is another film.
    sources = [source for source in Source.values if all(source in dict(row.ids) for row in rows)]
    names = NameKey.objects.filter(~Exists(OutsideId.objects.filter(film=OuterRef("film"), source__in=sources)))
    for keys in batches(years):
        for key, film_id, year in names.filter(key__in=keys).values_list("key", "film", "film__year"):
            if any(is_near(year, wanted) for wanted in years[key]):
                yield film_id


def films_by_director(rows: Sequence[FilmRow]) -> Iterator[int]:
    wanted = {(director.chinese, row.year) for row in rows for director in row.directors if director.chinese}
    for names in batches({name for name, _year in wanted}):
        links = Film.directors.through.objects.filter(person__in=Person.objects.filter(name_zh__in=names))
        for film_id, name, year in links.values_list("film", "person__name_zh", "film__year"):
            if (name, year) in wanted:
                yield film_id


def films_by_id(rows: Sequence[FilmRow]) -> Iterator[int]:
    for source in Source.values:
        for values in batches({value for row in rows for kind, value in row.ids if kind == source}):
            yield from OutsideId.objects.filter(source=source, value__in=values).values_list("film", flat=True)
