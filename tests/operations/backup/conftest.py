import datetime
import uuid

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.db import models
from django.utils import timezone

from moviesite.catalog.posters.pictures import WIDTHS
from moviesite.catalog.posters.storage import set_poster
from moviesite.ratings.services import rate_film
from recommender.engine.data import Marks
from recommender.services.reference import add_reference_set
from tests.operations.backup.sites import AWKWARD
from tests.pages.sample_site import SampleSite


@pytest.fixture(autouse=True)
def folder(transactional_db, settings, _own_data_folder):
    (settings.DATA_DIR / "secret_key").write_text(settings.SECRET_KEY)
    return settings.DATA_DIR


@pytest.fixture
def file(tmp_path):
    return tmp_path / "site.zip"


@pytest.fixture
def backup(run, file, mei, film):
    """Of a small site."""
    rate_film(mei, film, score=9)
    set_poster(film, dict.fromkeys(WIDTHS, b"first"))
    run("backup", file)
    return file


@pytest.fixture
def full_site(club, folder):
    """Rows in every table, and every kind of file."""
    site = SampleSite(club)
    site.add_secrets()
    site.write_review(site.friend, site.wished, AWKWARD, "标签")
    site.owner.imports.update(result={AWKWARD: [1.5, None, AWKWARD]})
    site.admin.user_permissions.add(Permission.objects.first())
    add_reference_set(AWKWARD, Marks.from_columns([0, 1], [site.film.pk] * 2, [8, 6], [1, 2], row_count=2))
    (folder / "tmdb-logo.svg").write_text("<svg/>")
    for model in apps.get_models(include_auto_created=True):
        some_row(model)
    return site


def some_row(model):
    """Made up if the table is empty, so that a new model needs nothing here unless it has unusual constraints."""
    if row := model._base_manager.first():
        return row
    required = [field for field in model._meta.concrete_fields if not (field.has_default() or field.db_returning)]
    return model._base_manager.create(**{field.name: some_value(field) for field in required})


def some_value(field):
    if field.is_relation:
        return some_row(field.related_model)
    if field.choices:
        return field.choices[0][0]
    values = {
        models.DateTimeField: timezone.now(),
        models.DateField: datetime.date(1999, 12, 31),
        models.BooleanField: True,
        models.IntegerField: 1,
        models.FloatField: 0.1 + 0.2,
        models.UUIDField: uuid.uuid4(),
        models.BinaryField: b"\0\xff",
    }
    return next((value for kind, value in values.items() if isinstance(field, kind)), AWKWARD[: field.max_length])
