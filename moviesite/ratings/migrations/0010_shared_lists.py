import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0009_favourites_and_club_feed"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="filmlist",
            name="everyone_edits",
            field=models.BooleanField(db_default=False, default=False, verbose_name="open to every member"),
        ),
        migrations.AddField(
            model_name="filmlist",
            name="pinned",
            field=models.DateTimeField(blank=True, db_index=True, null=True, verbose_name="pinned"),
        ),
        migrations.AddField(
            model_name="listentry",
            name="added_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="list_entries",
                to=settings.AUTH_USER_MODEL,
                verbose_name="added by",
            ),
        ),
        migrations.CreateModel(
            name="ListEditor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "film_list",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="editors",
                        to="ratings.filmlist",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="editorships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("film_list", "member"), name="editor_once")],
            },
        ),
    ]
