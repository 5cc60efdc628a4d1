import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="film",
            name="kept_until",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="film",
            name="added_by",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="film",
            name="listed",
            field=models.BooleanField(db_default=True, default=True, editable=False),
        ),
        migrations.AddField(
            model_name="film",
            name="origin",
            field=models.CharField(
                choices=[("site", "Site"), ("hand", "Hand"), ("import", "Import")],
                db_default="site",
                default="site",
                editable=False,
                max_length=6,
            ),
        ),
        migrations.AddIndex(
            model_name="film",
            index=models.Index(condition=models.Q(("listed", False)), fields=["id"], name="unlisted_films"),
        ),
        migrations.AddIndex(
            model_name="film",
            index=models.Index(
                condition=models.Q(("added_by__isnull", False)), fields=["added_by", "listed"], name="films_by_member"
            ),
        ),
    ]
