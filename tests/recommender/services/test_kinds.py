import pytest

from moviesite.catalog.models import Film
from moviesite.ratings.charts import top_films
from moviesite.ratings.models import Renown
from recommender.services.browsing import similar_films
from recommender.services.choices import Filters
from recommender.services.first_visit import first_visit_films
from recommender.services.groups import films_for_group
from recommender.services.methods import method_named
from recommender.services.trained import current_model
from recommender.services.training import precompute
from recommender.services.users import user_context


def suggested(member, method="auto", limit=50, **filters):
    user = user_context(member)
    [picks] = method_named(method, user.trained).films([user], limit=limit, filters=Filters(**filters))
    return [pick.film for pick in picks]


def make_series(film):
    film.kind = Film.Kind.SERIES
    film.save()


@pytest.mark.parametrize("method", ["auto", "pearson", "cosine", "item"])
def test_a_series_is_suggested_only_when_asked_for(club, method):
    precompute()
    member = club.crime_fans[0]
    first = suggested(member, method)[0]

    make_series(first)

    assert first not in suggested(member, method) + suggested(member, method, limit=1)
    assert suggested(member, method, series=True) == [first]
    first.kind = Film.Kind.FILM
    first.save()
    assert suggested(member, method)[0] == first


def test_a_series_is_in_no_other_list_of_films(club, mei, omar):
    precompute()

    def lists():
        group = [pick.film_id for pick in films_for_group(mei, [omar], limit=50)]
        alike = similar_films(current_model(), club.crime[1], mei, limit=50)
        return [group, alike, list(first_visit_films(current_model())), top_films()]

    series = Film.objects.get(pk=min(set.intersection(*map(set, lists()))))
    make_series(series)

    assert [series.pk in films for films in lists()] == [False] * 4
    assert top_films(series=True) == [series.pk]


def test_with_the_catalogue_a_title_that_only_douban_knows_waits_for_another_source(club):
    precompute()
    member = club.crime_fans[0]
    title = suggested(member)[0]
    title.outside_ids.all().delete()
    title.outside_ids.create(source="douban", value="35588177")
    title.save()
    assert title in suggested(member)

    Film.objects.create(title_en="Built In", fame=3)
    assert title not in suggested(member, limit=500)

    year, title.year = title.year, 2026
    title.save()
    assert title in suggested(member)
    title.year = year

    title.outside_ids.create(source="wikidata", value="Q1")
    title.save()
    assert title in suggested(member)


@pytest.mark.parametrize("is_trained", [False, True])
def test_a_site_without_ratings_goes_by_renown(mei, run, is_trained):
    plain, loved, famous = (Film.objects.create(title_en=title, fame=3) for title in ("Plain", "Loved", "Famous"))
    for film, popularity, merit in ((plain, 1, 6), (loved, 2, 9), (famous, 3, 7)):
        Renown.objects.update_or_create(film=film, defaults={"popularity": popularity, "merit": merit})
    loved.outside_ids.create(source="douban", value="1291557")
    if is_trained:
        precompute()

    assert suggested(mei) == [loved, famous, plain]
    assert list(first_visit_films(current_model())) == [famous.pk, loved.pk, plain.pk]
    rows = run("recommend", "mei", "--format", "csv").rows
    assert [list(row.items())[-1] for row in rows[:2]] == [("douban_id", "1291557"), ("douban_id", "")]
