"""The one thing that a member's file teaches a shared film: its Douban id, which no open data set has in full."""

from collections import Counter
from collections.abc import Mapping

from moviesite.catalog.likeness import Certainty, compare, same_people
from moviesite.catalog.models import OutsideId, Source
from moviesite.catalog.provenance import IDS
from moviesite.db.bulk import batches
from moviesite.imports.candidates import Candidate, describe_row
from moviesite.imports.rows import FilmRow
from moviesite.ratings.models import Mark


def proven_douban_id(row: FilmRow, candidate: Candidate) -> str | None:
    """A name and year are not proof, since a wrong id would mislead every later import. A director or IMDb id is."""
    ids = dict(row.ids)
    if Source.DOUBAN not in ids or Source.DOUBAN in candidate.sources or IDS in candidate.corrected:
        return None
    new, known = describe_row(row), candidate.describe()
    is_confirmed = (Source.IMDB, ids.get(Source.IMDB)) in candidate.ids or same_people(new.directors, known.directors)
    return ids[Source.DOUBAN] if is_confirmed and compare(new, known) == Certainty.SURE else None


def share_douban_ids(member_id: int, ids_by_film: Mapping[int, str]) -> None:
    """Only from public marks: a new link on a film's page would otherwise show that somebody marked it."""
    claims = Counter(ids_by_film.values())
    for batch in batches(film_id for film_id, value in ids_by_film.items() if claims[value] == 1):
        marks = Mark.objects.public().filter(member=member_id, film__in=batch, film__listed=True)
        lacking = marks.exclude(film__outside_ids__source=Source.DOUBAN).values_list("film", flat=True)
        ids = [OutsideId(film_id=film_id, source=Source.DOUBAN, value=ids_by_film[film_id]) for film_id in lacking]
        OutsideId.objects.bulk_create(ids, ignore_conflicts=True)  # another film may have the id
