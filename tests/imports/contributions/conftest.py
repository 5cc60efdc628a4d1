import pytest

from moviesite.catalog import models
from tests.imports.members.conftest import bring, precomputes, undo  # noqa: F401


@pytest.fixture
def commit(django_capture_on_commit_callbacks):
    """`with commit():` does what follows a transaction, which is when films are dropped."""
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def secret(bring):  # noqa: F811
    """A film that exists only through mei's private mark, with a director, genre, country and decade of its own."""
    bring("Hushed Up,1931,9,tt7654321", header="Title,Year,Rating (/10),IMDb", private=True)
    film = models.Film.objects.get(title_en="Hushed Up")
    for relation in (film.directors, film.genres, film.countries):
        relation.create(name_en="Hushed Name")
    return film


@pytest.fixture
def allowance_of_two(monkeypatch):
    monkeypatch.setattr(models, "FILMS_PER_MEMBER", 2)


def listed_titles():
    return sorted(models.Film.objects.listed().values_list("title_en", flat=True))
