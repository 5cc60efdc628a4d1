from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_look_alike_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="SiteName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=60)),
            ],
        ),
        migrations.AddField(
            model_name="invitation",
            name="is_for_club",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
    ]
