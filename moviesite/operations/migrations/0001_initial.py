from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="CatalogueLoad",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting for the worker"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        editable=False,
                        max_length=7,
                        verbose_name="state",
                    ),
                ),
                ("step", models.CharField(blank=True, editable=False, max_length=100, verbose_name="step")),
                ("done", models.FloatField(default=0, editable=False)),
                ("error", models.TextField(blank=True, editable=False, verbose_name="error")),
                ("interruptions", models.PositiveSmallIntegerField(db_default=0, default=0, editable=False)),
                ("created", models.DateTimeField(auto_now_add=True, verbose_name="asked for")),
                ("started", models.DateTimeField(editable=False, null=True)),
                ("finished", models.DateTimeField(editable=False, null=True, verbose_name="finished")),
                ("language", models.CharField(max_length=10)),
                ("report_lines", models.JSONField(default=list)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ReferenceDownload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting for the worker"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        editable=False,
                        max_length=7,
                        verbose_name="state",
                    ),
                ),
                ("step", models.CharField(blank=True, editable=False, max_length=100, verbose_name="step")),
                ("done", models.FloatField(default=0, editable=False)),
                ("error", models.TextField(blank=True, editable=False, verbose_name="error")),
                ("interruptions", models.PositiveSmallIntegerField(db_default=0, default=0, editable=False)),
                ("created", models.DateTimeField(auto_now_add=True, verbose_name="asked for")),
                ("started", models.DateTimeField(editable=False, null=True)),
                ("finished", models.DateTimeField(editable=False, null=True, verbose_name="finished")),
                ("language", models.CharField(max_length=10)),
                ("report_lines", models.JSONField(default=list)),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
