"""The first of three steps, which are apart because PostgreSQL will not alter a table that has just been written to."""

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import migrations, models

CASCADE, SET_NULL = models.CASCADE, models.SET_NULL


def primary_key() -> models.BigAutoField[int, int]:
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0001_initial"),
        ("ratings", "0002_quick_at_any_size"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex("mark", "reviews_by_film"),
        migrations.RemoveIndex("mark", "reviews_by_member"),
        migrations.RemoveIndex("mark", "marks_by_film_and_moment"),
        migrations.RemoveIndex("mark", "marks_for_feeds"),
        migrations.RemoveConstraint("vote", "one_vote_per_review"),
        migrations.RenameModel("EarlierViewing", "Viewing"),
        migrations.AlterField(
            "viewing", "mark", models.ForeignKey("ratings.mark", CASCADE, related_name="viewings", db_index=False)
        ),
        migrations.AddField(
            "mark", "wish_again", models.BooleanField("wants to see it again", default=False, db_default=False)
        ),
        migrations.AddField("mark", "marked_on", models.DateField("marked on", null=True, blank=True)),
        migrations.AddField("mark", "announced", models.BigIntegerField(null=True, editable=False)),
        migrations.AlterField("mark", "date", models.DateField("date", null=True, editable=False)),
        migrations.CreateModel(
            "Review",
            [
                ("id", primary_key()),
                ("mark", models.ForeignKey("ratings.mark", CASCADE, related_name="reviews")),
                (
                    "member",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL, CASCADE, related_name="reviews", db_index=False, verbose_name="member"
                    ),
                ),
                (
                    "film",
                    models.ForeignKey(
                        "catalog.film", CASCADE, related_name="reviews", db_index=False, verbose_name="film"
                    ),
                ),
                ("text", models.TextField("short review", max_length=10000)),
                ("spoiler", models.BooleanField("the review gives away the plot", default=False)),
                ("private", models.BooleanField("private", default=False)),
                ("viewing", models.DateField(null=True, blank=True)),
                ("moment", models.BigIntegerField(null=True, editable=False)),
            ],
            options={
                "verbose_name": "review",
                "verbose_name_plural": "reviews",
                "indexes": [
                    models.Index(fields=["film", "private", "member", "moment"], name="reviews_of_film"),
                    models.Index(fields=["member", "moment", "private"], name="reviews_of_member"),
                ],
            },
        ),
        migrations.CreateModel(
            "Undo",
            [
                ("id", primary_key()),
                ("member", models.ForeignKey(settings.AUTH_USER_MODEL, CASCADE, related_name="undos")),
                ("film", models.ForeignKey("catalog.film", CASCADE, related_name="undos")),
                ("change", models.JSONField(encoder=DjangoJSONEncoder)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.AddField(
            "vote",
            "review",
            models.ForeignKey("ratings.review", CASCADE, null=True, related_name="votes", db_index=False),
        ),
        migrations.AddField(
            "report",
            "review",
            models.ForeignKey("ratings.review", SET_NULL, null=True, blank=True, related_name="reports"),
        ),
        migrations.AddField(
            "report",
            "subject",
            models.CharField(
                max_length=6, choices=[("member", "Profile"), ("review", "Review"), ("list", "List")], default="member"
            ),
        ),
        migrations.AddField("report", "title", models.TextField(blank=True)),
        migrations.AddField("report", "text", models.TextField(blank=True)),
        migrations.AlterField(
            "report",
            "film_list",
            models.ForeignKey("ratings.filmlist", SET_NULL, null=True, blank=True, related_name="reports"),
        ),
    ]
