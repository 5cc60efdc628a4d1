from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def credit_owners(apps: Any, schema_editor: Any) -> None:
    owner = apps.get_model("ratings", "FilmList").objects.filter(pk=OuterRef("film_list")).values("member")
    apps.get_model("ratings", "ListEntry").objects.update(added_by=Subquery(owner))


class Migration(migrations.Migration):
    """Apart from the new column, because PostgreSQL cannot index a table that its transaction has just changed."""

    dependencies = [("ratings", "0010_shared_lists")]

    operations = [migrations.RunPython(credit_owners, migrations.RunPython.noop)]
