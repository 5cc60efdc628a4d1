from importlib import import_module

from django.apps import apps

from moviesite.catalog.adding import NewFilm, add_film
from moviesite.catalog.models import Film
from moviesite.ratings import lists

migration = import_module("moviesite.catalog.migrations.0003_unlist_private_films")


def test_an_older_site_comes_out_as_a_new_one_would(mei, omar, film, secret, bring):
    bring("Public,2000,8,,,,,")
    bring("In a List,2000,8,,,,,", private=True)
    lists.create_list(mei, "Public", private=False, film=Film.objects.get(title_en="In a List"))
    add_film(omar.pk, NewFilm(title_en="Typed"))
    columns = Film.objects.order_by("pk").values_list("origin", "listed", "added_by")
    expected = list(columns.all())
    Film.objects.update(origin=Film.Origin.SITE, listed=True, added_by=None)

    migration.unlist_private_films(apps, None)

    assert list(columns.all()) == expected
    assert Film.objects.unlisted().get() == secret
