"""Films gain the keys by which an import finds them under another spelling."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from moviesite.catalog.titles import DERIVED, stored_keys
from moviesite.db.bulk import batches, insert_rows


def remove_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    apps.get_model("catalog", "NameKey").objects.filter(key__startswith=DERIVED).delete()


def add_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    films, aliases, name_keys = (apps.get_model("catalog", model) for model in ("Film", "Alias", "NameKey"))
    for batch in batches(list(films.objects.values_list("pk", flat=True))):
        titles = films.objects.filter(pk__in=batch).values_list("pk", "title_zh", "title_en", "original_title")
        named = [*titles, *aliases.objects.filter(film__in=batch).values_list("film", "name")]
        keys = {(film_id, key) for film_id, *names in named for name in names if name for key in stored_keys(name)}
        keys.difference_update(name_keys.objects.filter(film__in=batch).values_list("film", "key"))
        insert_rows(name_keys, ["film_id", "key"], sorted(keys))


class Migration(migrations.Migration):
    dependencies = [("imports", "0003_hand_over_wikidata"), ("catalog", "0003_unlist_private_films")]

    operations = [migrations.RunPython(add_keys, remove_keys)]
