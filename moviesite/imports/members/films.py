"""Which film each of a member's rows means. Their file adds films, but edits none that anybody else uses."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from moviesite.catalog.likeness import same_people
from moviesite.catalog.models import Film
from moviesite.catalog.names import fold
from moviesite.db.bulk import batches, insert_rows
from moviesite.imports.candidates import Candidate, describe_row
from moviesite.imports.films import Additions, StoredFilms, title_of
from moviesite.imports.histories.rows import History, LeftOut
from moviesite.imports.matching import Found, Matcher
from moviesite.imports.members.learning import proven_douban_id
from moviesite.imports.members.records import BY_NAME, Row, film_key, left_out, row_digest
from moviesite.imports.models import AddedFilm, HistoryImport, ImportedRow, Outcome
from moviesite.imports.rows import FilmRow
from moviesite.ratings.models import ListEntry, Mark


def unshared_films(member_id: int) -> QuerySet[AddedFilm]:
    marked = Mark.objects.filter(film=OuterRef("film")).exclude(member=member_id)
    listed = ListEntry.objects.filter(film=OuterRef("film")).not_belonging_to(member_id)
    return AddedFilm.objects.filter(~Exists(marked), ~Exists(listed), job__member=member_id, film__reference_score=None)


class MemberFilms(StoredFilms):
    """What a file says of a shared film is remembered for its member alone."""

    TENTATIVE = (*StoredFilms.TENTATIVE, "claimed_ids", "claimed_years", "claimed_names", "douban_ids")

    def __init__(self, job: HistoryImport, *, distinct: bool = False) -> None:
        """With `distinct`, rows that describe their films differently are never one film."""
        super().__init__()
        self.job, self.distinct = job, distinct
        self.by_digest: dict[str, int | None] = {}
        self.by_key: defaultdict[str, set[int]] = defaultdict(set)
        self.claimed_ids: defaultdict[int, frozenset[tuple[str, str]]] = defaultdict(frozenset)
        self.claimed_years: dict[int, int | None] = {}  # of each film that this file has named
        self.claimed_names: defaultdict[int, frozenset[str]] = defaultdict(frozenset)
        self.douban_ids: dict[int, str] = {}  # by film, for those that lack one
        self.contested: set[FilmRow] = set()
        self.contested_with_director: set[FilmRow] = set()  # by a row that names the same director
        self.unshared: set[int] = set()
        self.public: set[FilmRow] = set()
        self.films_by_key: Counter[str] = Counter()  # in this file, where it tells namesakes apart
        earlier = ImportedRow.objects.filter(job__member=job.member_id).exclude(key="")
        for film_id, key, digest in earlier.values_list("film", "key", "digest"):
            self.by_digest[digest] = film_id or self.by_digest.get(digest)
            if film_id is None:
                continue
            self.by_key[key].add(film_id)
            if not key.startswith(BY_NAME):
                source, _colon, value = key.partition(":")
                self.claimed_ids[film_id] |= {(source, value)}

    def store_history(self, history: History) -> None:
        rows: list[Row] = [*history.rows, *(entry for film_list in history.lists for entry in film_list.films)]
        self.public = {row.film for row in history.rows if not row.mark.private}
        self.public |= {entry.film for one in history.lists if not one.private for entry in one.films}
        if self.distinct:
            self.films_by_key.update(map(film_key, {row.film for row in rows}))
        new = []
        for row in rows:
            if (film_id := self.recall(row)) is None:
                new.append(row.film)
            else:
                self.claim(film_id, row.film)
        self.contested, self.contested_with_director = contested(new), contested(new, by_director=True)
        self.store(new)

    def precedence(self, row: FilmRow) -> tuple[int, ...]:
        """Public films get their ids first, or the gaps between them would show where the private ones are."""
        return row not in self.public, *super().precedence(row)

    def new_film(self) -> Film:
        return Film(origin=Film.Origin.IMPORT, listed=False, added_by_id=self.job.member_id)

    def film_of(self, row: Row) -> int | None:
        return self.recall(row) or self.ids.get(row.film)

    def recall(self, row: Row) -> int | None:
        """The film that this row was given before. An answer about one row says nothing of a namesake in doubt."""
        film_ids = self.by_key.get(key := film_key(row.film), ())
        if not film_ids:
            return None
        is_alone = len(film_ids) == 1 and self.films_by_key[key] <= 1
        return self.by_digest.get(row_digest(row), min(film_ids) if is_alone else None)

    def claim(self, film_id: int, row: FilmRow) -> None:
        self.claimed_ids[film_id] |= set(row.ids)
        self.claimed_names[film_id] |= set(map(fold, row.names))
        self.claimed_years[film_id] = row.year or self.claimed_years.get(film_id)

    def matcher_for(self, rows: Sequence[FilmRow]) -> Matcher:
        matcher = Matcher(rows, self.job.member_id)
        for film_id, candidate in matcher.by_pk.items():
            if ids := self.claimed_ids.get(film_id):
                matcher.claim_ids(candidate, ids)
        own = unshared_films(self.job.member_id).values_list("film", flat=True)
        self.unshared = {film_id for batch in batches(matcher.by_pk) for film_id in own.filter(film__in=batch)}
        return matcher

    def find(self, row: FilmRow, matcher: Matcher) -> Found:
        found = matcher.find(row)
        if any(one.ids.intersection(row.ids) for one in found.candidates):
            return found
        if self.distinct:
            taken = [one for one in found.candidates if not one.film.pk or one.film.pk in self.claimed_years]
            found = found.without([*taken, *found.possible])
        elif row.year:
            found = found.without(one for one in found.choices if self.is_taken(one, row, is_loose=found.is_loose))
        return found.in_doubt() if self.is_contested(row, found) else found

    def is_contested(self, row: FilmRow, found: Found) -> bool:
        """Another row has as good a claim, unless the director shows that the film is this one's."""
        if row not in self.contested:
            return False
        directors = describe_row(row).directors
        is_proven = any(same_people(directors, one.describe().directors) for one in found.candidates)
        return row in self.contested_with_director or not is_proven

    def is_taken(self, candidate: Candidate, row: FilmRow, *, is_loose: bool) -> bool:
        """One file does not give one film two years, or two titles that are only alike."""
        film = candidate.film
        year = self.claimed_years.get(film.pk) if film.pk else film.year
        if year is None or not (is_loose or film.year != row.year):
            return False
        names = self.claimed_names[film.pk] if film.pk else candidate.keys
        return year != row.year or names.isdisjoint(map(fold, row.names))

    def is_ambiguous(self, found: Found) -> bool:
        return len(found.candidates) > 1 or bool(found.possible)

    def take(self, candidate: Candidate, row: FilmRow, matcher: Matcher, additions: Additions) -> None:
        film_id = candidate.film.pk
        if film_id:
            self.claim(film_id, row)
            if row in self.public and (douban_id := proven_douban_id(row, candidate)):
                self.douban_ids[film_id] = douban_id
        # A shared film is filled in only in memory, for the rows that follow.
        (Additions() if film_id and film_id not in self.unshared else additions).fill_in(candidate, row, matcher)

    def record(self, matched: dict[FilmRow, Film], new: list[Film]) -> None:
        insert_rows(AddedFilm, ["film_id", "job_id"], [(film.pk, self.job.pk) for film in new])
        self.unshared.update(film.pk for film in new)
        for row, film in matched.items():
            self.claim(film.pk, row)

    def unmatched(self, row: Row, number: int) -> ImportedRow:
        """The record of a row that has no film."""
        if row.film in self.ambiguous:
            outcome, content = Outcome.AMBIGUOUS, row
            reason = _("It could be %(films)s, or another film.") % {"films": self.choices(row.film)}
        else:
            outcome, content, reason = Outcome.FAILED, None, self.why_unmatched(row.film)
        fields = {"number": number, "key": film_key(row.film), "digest": row_digest(row), "content": content}
        return left_out(self.job, outcome, LeftOut(row.place, title_of(row.film), reason), **fields)


class NewFilms(MemberFilms):
    """For a row that its member says is none of the films offered."""

    def find(self, row: FilmRow, matcher: Matcher) -> Found:
        return Found([])

    def new_candidate(self, row: FilmRow, matcher: Matcher) -> Candidate:
        return Candidate(self.new_film())


def contested(rows: Sequence[FilmRow], *, by_director: bool = False) -> set[FilmRow]:
    """Films that share a name but have different ids. A film without such an id could be any of them."""
    namesakes = defaultdict(list)
    for row in set(rows):
        if row.ids and row.names:
            namesakes[fold(row.names[0]), row.year, row.directors if by_director else ()].append(row)
    rivals = set()
    for group in namesakes.values():
        ids = {outside_id for row in group for outside_id in row.ids}
        if len(group) > 1 and len(ids) > len({source for source, _value in ids}):
            rivals.update(group)
    return rivals
