from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0005_marks_without_reviews"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameModel("Ledger", "ChangeCounter"),
        migrations.RenameField("changecounter", "turn", "sequence"),
        migrations.AlterField(
            "changecounter",
            "member",
            models.OneToOneField(
                settings.AUTH_USER_MODEL,
                models.CASCADE,
                primary_key=True,
                related_name="change_counter",
                serialize=False,
            ),
        ),
        migrations.RenameField("filmscore", "standing", "bayesian_mean"),
        migrations.RenameField("referencescore", "standing", "bayesian_mean"),
    ]
