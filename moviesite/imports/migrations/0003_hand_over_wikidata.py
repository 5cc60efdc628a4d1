"""Wikidata's two tables, and the permissions on them, pass to its own app."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

MODELS = ["enrichment", "lookup"]


def move_content_types(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    content_types = apps.get_model("contenttypes", "ContentType").objects
    content_types.filter(app_label="imports", model__in=MODELS).update(app_label="wikidata")


class Migration(migrations.Migration):
    dependencies = [("imports", "0002_records_of_whole_marks"), ("contenttypes", "0002_remove_content_type_name")]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable(name, f"wikidata_{name}") for name in MODELS],
            state_operations=[migrations.DeleteModel(name) for name in MODELS],
        ),
        migrations.RunPython(move_content_types),
    ]
