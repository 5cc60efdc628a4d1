"""The tables themselves come from the imports app, which used to hold them."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True
    dependencies = [("catalog", "0001_initial"), ("imports", "0003_hand_over_wikidata")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Enrichment",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("is_on", models.BooleanField(default=False)),
                        ("contact", models.CharField(blank=True, max_length=200)),
                        ("batch", models.PositiveSmallIntegerField(default=50)),
                        ("answered", models.DateTimeField(null=True)),
                        ("not_before", models.DateTimeField(default=django.utils.timezone.now)),
                        ("failures", models.PositiveIntegerField(default=0)),
                        ("error", models.TextField(blank=True)),
                    ],
                    options={
                        "verbose_name": "Wikidata",
                        "verbose_name_plural": "Wikidata",
                    },
                ),
                migrations.CreateModel(
                    name="Lookup",
                    fields=[
                        (
                            "outside_id",
                            models.OneToOneField(
                                on_delete=django.db.models.deletion.CASCADE,
                                primary_key=True,
                                related_name="lookup",
                                serialize=False,
                                to="catalog.outsideid",
                                verbose_name="outside id",
                            ),
                        ),
                        (
                            "answer",
                            models.CharField(
                                choices=[
                                    ("found", "Found"),
                                    ("unknown", "Not on Wikidata"),
                                    ("not_a_film", "Not a film"),
                                    ("conflict", "Ids in conflict"),
                                    ("put_off", "No readable reply yet"),
                                ],
                                max_length=10,
                                verbose_name="answer",
                            ),
                        ),
                        ("due", models.DateTimeField(verbose_name="to be asked again")),
                    ],
                    options={
                        "verbose_name": "answer from Wikidata",
                        "verbose_name_plural": "answers from Wikidata",
                    },
                ),
            ]
        )
    ]
