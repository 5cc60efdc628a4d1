from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from django.db.models import Q
from django.utils import timezone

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


def test_texts_and_times_are_compared_as_the_orm_compares_them(films):
    now = timezone.now().astimezone(ZoneInfo("Asia/Shanghai"))
    for hours, film in enumerate(films):
        Film.objects.filter(pk=film.pk).update(kept_until=now + timedelta(hours=hours), released=now.date())

    def kept(title, moment, day):
        return Film.objects.filter(kept_until__gt=moment, released__gte=day).exclude(title_en=title)

    assert Prepared(kept).objects("2000%s", now, now.date()) == [films[1]]


def test_an_instance_is_the_one_that_the_orm_makes(films):
    prepared, usual = vars(by_id(Film, [films[0].pk])[films[0].pk]), vars(Film.objects.get(pk=films[0].pk))

    assert vars(prepared.pop("_state")) == vars(usual.pop("_state"))
    assert prepared == usual


def test_related_rows_come_in_the_same_query(films, mei, django_assert_num_queries):
    Film.objects.filter(pk=films[1].pk).update(added_by=mei)

    with django_assert_num_queries(1):
        found = Prepared(lambda: Film.objects.select_related("added_by").order_by("pk")).objects()
        assert [film.added_by for film in found] == [None, mei, None]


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


def test_rows_are_converted_as_the_orm_converts_them(films):
    Film.objects.update(kept_until=timezone.now())
    facts = Film.objects.order_by("pk").values_list("kept_until", "listed")

    assert repr(Prepared(lambda: facts).rows()) == repr(list(facts))


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ((1990,), "takes 2 arguments, not 1"),
        ((1990, [], 3), "takes 2 arguments, not 3"),
        (([1990], []), "expected one Python number"),
        ((None, []), "expected one Python number"),
        ((np.int64(1990), []), "expected one Python number"),
        ((1990, 7), "expected a collection"),
        ((1990, "12"), "expected a collection"),
        ((1990, np.arange(3)), "expected a collection"),
    ],
)
def test_wrong_arguments_are_refused_by_the_querys_name(arguments, problem):
    with pytest.raises(TypeError, match=f"since_or_among: .*{problem}"):
        Prepared(since_or_among).objects(*arguments)


@pytest.mark.parametrize(
    ("method", "build", "problem"),
    [
        ("objects", lambda: Film.objects.prefetch_related("genres"), "prefetch_related"),
        ("objects", lambda: Film.objects.defer("year"), "deferred"),
        ("objects", lambda: Film.objects.only("year"), "deferred"),
        ("objects", lambda: Film.objects.values_list("year"), "cannot read"),
        ("rows", lambda: Film.objects.all(), "needs a `values_list`"),
        ("rows", lambda: Film.objects.values_list("year", flat=True), "neither flat"),
        ("columns", lambda: Film.objects.values_list("pk", "title_en"), "whole numbers"),
    ],
)
def test_a_queryset_that_would_be_misread_is_refused(method, build, problem):
    with pytest.raises(TypeError, match=problem):
        getattr(Prepared(build), method)()


@pytest.mark.parametrize("condition", [bool, lambda year: year == 0, lambda year: year != []])
def test_branching_on_an_argument_is_refused(condition):
    query = Prepared(lambda year: Film.objects.filter(year=year) if condition(year) else Film.objects.all())

    with pytest.raises(TypeError, match="cannot branch"):
        query.objects(1990)
