"""Which of the data folder's files belong in a backup. The rest is rebuilt."""

import os
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from django.apps.registry import Apps
from django.conf import settings
from django.db import models

from moviesite.accounts.avatars import AVATARS
from moviesite.catalog.posters.storage import POSTERS
from moviesite.operations.backup.schema import columns_of, tables_of
from recommender.engine.data import Marks

SECRET_KEY = "secret_key"
# Never take a name out: older backups hold it.
SINGLE_FILES = (SECRET_KEY, "tmdb-logo.svg", "tmdb-logo.png")
FOLDERS = ("avatars", "posters", "reference", "uploads")
PICTURES = {("accounts.Member", "avatar"): AVATARS, ("catalog.Film", "poster"): POSTERS}


def in_data_folder(name: str = "") -> Path:
    return Path(settings.DATA_DIR, name)


def is_kept(name: str) -> bool:
    """Nothing else is ever written by a restore."""
    folder, *rest = name.split("/")
    if not rest:
        return name in SINGLE_FILES
    return folder in FOLDERS and "\0" not in name and not {"", ".", ".."} & set(rest)


def files_in_folders() -> Iterator[str]:
    for folder in FOLDERS:
        for parent, _folders, names in os.walk(in_data_folder(folder)):
            yield from (f"{Path(parent).relative_to(in_data_folder())}/{name}" for name in names)


def files_named_by_rows(registry: Apps) -> Iterator[str]:
    for model in tables_of(registry).values():
        for column, field in columns_of(model).items():
            values = model._base_manager.values_list(field.name, flat=True)
            if isinstance(field, models.FileField):
                yield from (f"uploads/{name}" for name in values if name)
            elif folder := PICTURES.get((model._meta.label, column)):
                names = values.exclude(**{column: ""})
                yield from (f"{folder.name}/{file.name}" for name in names for file in folder.files_of(name))
            elif (model._meta.label, column) == ("recommender.ReferenceSet", "digest"):
                parts = ["manifest.json", *(f"{array.name}.npy" for array in fields(Marks))]
                yield from (f"reference/{digest}/{part}" for digest in values for part in parts)
