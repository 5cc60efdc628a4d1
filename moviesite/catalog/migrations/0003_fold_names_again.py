from typing import Any

from django.db import migrations

from moviesite.catalog.names import fold


def fold_again(apps: Any, schema_editor: Any) -> None:
    keys = apps.get_model("catalog", "NameKey").objects
    for pk, key in list(keys.values_list("pk", "key")):
        if fold(key) != key:
            keys.filter(pk=pk).update(key=fold(key))


class Migration(migrations.Migration):
    dependencies = [("catalog", "0002_name_changes_and_additions")]

    operations = [migrations.RunPython(fold_again, migrations.RunPython.noop)]
