from collections import Counter

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import moviesite.accounts.models
from moviesite.accounts.usernames import UsernameKeyField, key_of


def fill_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Members whose names already look alike keep them, numbered in the order they joined."""
    members = apps.get_model("accounts", "Member").objects
    seen: Counter[str] = Counter()
    rows = []
    for pk, username, display_name in members.order_by("pk").values_list("pk", "username", "display_name"):
        key = key_of(username)
        rows.append((key, seen[key], " ".join(display_name.splitlines()), pk))
        seen[key] += 1
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE accounts_member SET username_key = %s, namesake_number = %s, display_name = %s WHERE id = %s", rows
        )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_quick_at_any_size")]

    operations = [
        migrations.AddField(
            "member", "username_key", UsernameKeyField(default="", editable=False), preserve_default=False
        ),
        migrations.AddField("member", "namesake_number", models.PositiveIntegerField(default=0, editable=False)),
        migrations.AlterField(
            "member",
            "display_name",
            models.CharField(
                blank=True,
                max_length=40,
                validators=[moviesite.accounts.models.validate_one_line],
                verbose_name="display name",
            ),
        ),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
        migrations.AddConstraint(
            "member", models.UniqueConstraint(fields=("username_key", "namesake_number"), name="no_look_alike_names")
        ),
    ]
