"""A tag's key is now the same in Traditional and Simplified Chinese."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, OuterRef

from moviesite.catalog.scripts import fold_script

KEY_LENGTH = 60


def fold_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    tags = apps.get_model("ratings", "Tag").objects
    for old in list(tags.values_list("key", flat=True).distinct()):
        if (new := fold_script(old)[:KEY_LENGTH]) != old:
            # A mark with both spellings keeps both, and is found by the one that has the new key.
            tags.filter(~Exists(tags.filter(mark=OuterRef("mark"), key=new)), key=old).update(key=new)


class Migration(migrations.Migration):
    dependencies = [("ratings", "0006_plain_names")]

    operations = [migrations.RunPython(fold_keys, migrations.RunPython.noop)]
