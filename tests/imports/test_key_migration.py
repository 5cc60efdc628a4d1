from importlib import import_module

import pytest
from django.apps import apps

from moviesite.catalog.models import Film, NameKey
from moviesite.catalog.names import fold
from moviesite.imports.matching import Matcher
from moviesite.imports.rows import FilmRow, Name

migration = import_module("moviesite.imports.migrations.0004_keys_for_other_spellings")


@pytest.mark.django_db
def test_a_film_stored_with_only_its_folded_names_is_found_by_other_spellings():
    names = "Star Wars: Episode V - The Empire Strikes Back", "星球大战2：帝国反击战"
    film = Film.objects.create(title_en=names[0], year=1980)
    film.aliases.create(name=names[1])
    migration.remove_keys(apps, None)
    assert set(NameKey.objects.values_list("key", flat=True)) == set(map(fold, names))

    migration.add_keys(apps, None)

    for row in (FilmRow(Name.of("The Empire Strikes Back"), 1980), FilmRow(Name.of("星球大战II"), 1980)):
        assert [one.film for one in Matcher([row]).find(row).candidates] == [film]
