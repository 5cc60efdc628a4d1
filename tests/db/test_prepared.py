import pytest
from django.db.models import Q

from moviesite.catalog.models import Film
from moviesite.db.bulk import IDS_PER_QUERY
from moviesite.db.prepared import Prepared, by_id

pytestmark = pytest.mark.django_db


@pytest.fixture
def films():
    return [Film.objects.create(title_en=f"{year}%s", year=year) for year in (1990, 1995, 2000)]


def since_or_among(year, ids):
    return Film.objects.filter(Q(year__gte=year) | Q(pk__in=ids), title_en__contains="%s").order_by("pk")


@pytest.mark.parametrize("year", [1900, 1995, 2050])
@pytest.mark.parametrize("chosen", [0, 1, 3])
def test_a_prepared_query_finds_what_the_orm_finds(films, year, chosen):
    ids = {film.pk for film in films[:chosen]}

    assert Prepared(since_or_among).objects(year, ids) == list(since_or_among(year, ids))


def test_excluding_no_ids_leaves_every_row(films):
    others = Prepared(lambda ids: Film.objects.exclude(pk__in=ids).order_by("year").values_list("year"))

    assert others.rows([]) == [(1990,), (1995,), (2000,)]
    assert others.rows([films[1].pk]) == [(1990,), (2000,)]


def test_a_prepared_query_is_written_once_and_run_every_time(films):
    written = []
    of_year = Prepared(lambda year: written.append(year) or Film.objects.filter(year=year))
    assert of_year.first(2000) == films[2]

    films[2].delete()

    assert of_year.first(2000) is None
    assert len(written) == 1


def test_more_ids_than_one_statement_holds_are_all_looked_up(films):
    missing = range(-4 * IDS_PER_QUERY, 0)

    assert by_id(Film, [*missing, *(film.pk for film in films)]) == Film.objects.in_bulk()
