from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_cache_table"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="member",
            index=models.Index(
                condition=models.Q(("is_active", False), ("opted_out", True), _connector="OR"),
                fields=["is_active", "opted_out"],
                name="unmatchable_members",
            ),
        ),
    ]
