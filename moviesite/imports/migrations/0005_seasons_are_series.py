"""Titles that name a season, such as 老友记 第十季, become series."""

import re

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q

SEASON = re.compile(r"第\s*[\d〇零一二两兩三四五六七八九十百]+\s*季|最[终終]季")
FILM_OF_A_SERIES = re.compile(r"[剧劇][场場]版|[电電]影版")


def mark_seasons(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    films = apps.get_model("catalog", "Film").objects.filter(kind_is_certain=False)
    likely = films.filter(Q(title_zh__contains="季") | Q(original_title__contains="季"))
    for pk, *titles in list(likely.values_list("pk", "title_zh", "original_title")):
        if any(map(SEASON.search, titles)) and not any(map(FILM_OF_A_SERIES.search, titles)):
            films.filter(pk=pk).update(kind="series", kind_is_certain=True)


class Migration(migrations.Migration):
    dependencies = [("imports", "0004_keys_for_other_spellings"), ("catalog", "0004_kinds_themes_and_provenance")]

    operations = [migrations.RunPython(mark_seasons, migrations.RunPython.noop)]
