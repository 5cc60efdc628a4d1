import pytest
from django.urls import reverse

from moviesite.catalog.models import Film, Flag, LoadedRow, MergedFilm, Person
from moviesite.merging.duplicates import likely_duplicates

pytestmark = pytest.mark.django_db


def made(title, year, director=None, **facts):
    film = Film.objects.create(**{"title_en" if title.isascii() else "title_zh": title}, year=year, **facts)
    if director:
        film.directors.add(Person.objects.get_or_create(name_en=director)[0])
    return film.pk


@pytest.mark.parametrize(
    ("first", "second", "are_listed"),
    [
        (("Star Wars: Episode IV - A New Hope", 1977), ("Star Wars", 1977), True),
        (("Fast & Furious", 2009), ("The Fast and Furious", 2009), True),
        (("Happy Together", 1997, "Wong Kar-wai"), ("春光乍泄", 1997, "Wong Kar-wai"), True),
        (("Fallen Angels", 1995, "Wong Kar-wai"), ("春光乍泄", 1997, "Wong Kar-wai"), False),
        (("东邪西毒", 1994, "Wong Kar-wai"), ("重庆森林", 1994, "Wong Kar-wai"), False),
        (("告白", 2010, "Tetsuya Nakashima"), ("告白", 2010, "Zhang Yuan"), False),
        (("Scream", 1996), ("Scream 2", 1997), False),
    ],
)
def test_which_pairs_are_likely_duplicates(first, second, are_listed):
    pair = made(*first), made(*second)

    assert likely_duplicates() == [pair] * are_listed


def test_two_rows_of_one_catalogue_are_not_duplicates():
    first, second, third = (made("Youth", 2024) for _ in range(3))
    for key, film_id in (("facts:a", first), ("facts:b", second), ("wikidata:Q1", third)):
        LoadedRow.objects.create(key=key, film_id=film_id)

    assert likely_duplicates() == [(second, third), (first, third)]


def test_the_list_of_merges_leaves_out_unlisted_films(admin_client):
    film_id = made("Heat", 1995)
    shown, _hidden = (
        MergedFilm.objects.create(id=900 + len(one), title=one, film_id=film_id) for one in ("盗火线", "")
    )

    assert list(admin_client.get(reverse("admin:catalog_mergedfilm_changelist")).context["cl"].result_list) == [shown]


def test_flagged_pairs_come_first_unless_a_film_is_unlisted(admin_client, mei, omar):
    flagged, hidden = (made("Heat", 1995), made("盗火线", 1995)), made("Secret", 1995, listed=False)
    likely = made("Up", 2009), made("UP", 2009)
    for member, (film, other) in ((mei, flagged), (omar, flagged[::-1]), (mei, (flagged[0], hidden))):
        Flag.objects.create(member=member, kind=Flag.Kind.DUPLICATE, film_id=film, other_film_id=other)

    response = admin_client.get(reverse("admin:catalog_mergedfilm_add"))

    assert list(response.context["page"]) == [flagged, likely]
    assert "Flagged by 2 members" in response.text
