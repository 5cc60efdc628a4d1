"""Record who added each film, and unlist the imported ones that nobody uses in public."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Subquery


def unlist_private_films(apps: Any, schema_editor: Any) -> None:
    def rows_of(label: str) -> Any:
        return apps.get_model(label).objects.filter(film=OuterRef("pk"))

    # A film that was merged, or that a data set has named, is the site's.
    films = apps.get_model("catalog.Film").objects.filter(
        ~Exists(rows_of("catalog.MergedFilm")), ~Exists(rows_of("ratings.ReferenceScore"))
    )
    for origin, label, member in (
        ("hand", "catalog.Addition", "member"),
        ("import", "imports.AddedFilm", "job__member"),
    ):
        records = rows_of(label)
        films.filter(Exists(records)).update(origin=origin, added_by=Subquery(records.values(member)[:1]))
    marked = Exists(rows_of("ratings.Mark").filter(private=False))
    in_a_list = Exists(rows_of("ratings.ListEntry").filter(film_list__private=False))
    films.filter(~marked, ~in_a_list, origin="import").update(listed=False)


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_unlisted_films"),
        ("imports", "0001_initial"),
        ("ratings", "0002_quick_at_any_size"),
    ]

    operations = [migrations.RunPython(unlist_private_films, migrations.RunPython.noop)]
