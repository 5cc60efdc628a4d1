import time

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

WEEK = 7 * 86_400


def count_recent_ratings(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    recent = apps.get_model("ratings", "Mark").objects.filter(
        film=models.OuterRef("film"), private=False, score__isnull=False, moment__gte=int(time.time()) - WEEK
    )
    count = recent.values(count=models.Func(template="COUNT(*)", output_field=models.IntegerField()))
    scores = apps.get_model("ratings", "FilmScore").objects.using(schema_editor.connection.alias)
    scores.update(recent=models.Subquery(count))


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
        ("ratings", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="mark",
            name="reviews_by_film",
        ),
        migrations.RemoveIndex(
            model_name="mark",
            name="reviews_by_member",
        ),
        migrations.RemoveIndex(
            model_name="mark",
            name="marks_by_moment",
        ),
        migrations.AddField(
            model_name="filmscore",
            name="recent",
            field=models.PositiveIntegerField(db_default=0, db_index=True, default=0),
        ),
        migrations.AddField(
            model_name="ledger",
            name="turn",
            field=models.BigIntegerField(db_default=0, db_index=True, default=0),
        ),
        migrations.AddIndex(
            model_name="mark",
            index=models.Index(
                condition=models.Q(("review__gt", "")),
                fields=["film", "private", "member", "moment"],
                name="reviews_by_film",
            ),
        ),
        migrations.AddIndex(
            model_name="mark",
            index=models.Index(
                condition=models.Q(("review__gt", "")),
                fields=["member", "date", "moment", "private"],
                name="reviews_by_member",
            ),
        ),
        migrations.AddIndex(
            model_name="mark",
            index=models.Index(fields=["film", "moment", "private", "score"], name="marks_by_film_and_moment"),
        ),
        migrations.RunPython(count_recent_ratings, migrations.RunPython.noop),
    ]
