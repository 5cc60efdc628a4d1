"""Record the facts that admins edited before there was provenance, which only the admin's log remembers."""

import json
from collections import defaultdict
from typing import Any

from django.db import migrations

ADMIN, ADDITION, CHANGE = 5, 1, 2
# The log names fields and inlines by their English labels.
FACTS = {
    "chinese title": "title_zh",
    "english title": "title_en",
    "original title": "original_title",
    "year": "year",
    "chinese summary": "summary_zh",
    "english summary": "summary_en",
    "genres": "genres",
    "countries and regions": "countries",
    "directors": "directors",
    "cast": "cast",
}
INLINES = {"other name": "aliases", "outside id": "outside_ids"}


def keep_edits(apps: Any, schema_editor: Any) -> None:
    film_model, provenance = apps.get_model("catalog.Film"), apps.get_model("catalog.Provenance")
    successors = dict(apps.get_model("catalog.MergedFilm").objects.values_list("pk", "film"))
    log = apps.get_model("admin.LogEntry").objects.filter(
        content_type__app_label="catalog", content_type__model="film", action_flag__in=[ADDITION, CHANGE]
    )
    edited: defaultdict[int, set[str]] = defaultdict(set)
    for object_id, action, message in log.values_list("object_id", "action_flag", "change_message"):
        if film := film_model.objects.filter(pk=successors.get(int(object_id), object_id)).first():
            is_itemised = action == CHANGE and message.startswith("[")
            edited[film.pk].update(changed_facts(json.loads(message)) if is_itemised else given_facts(film))
    provenance.objects.bulk_create(
        provenance(film_id=film_id, facts=dict.fromkeys(sorted(facts), ADMIN)) for film_id, facts in edited.items()
    )


def changed_facts(message: list[dict[str, Any]]) -> set[str]:
    changes = [change for part in message for verb, change in part.items() if verb != "added"]
    inlines = {INLINES[change["name"]] for change in changes if change.get("name") in INLINES}
    labels = {label.lower() for change in changes if "name" not in change for label in change["fields"]}
    return inlines | {FACTS[label] for label in labels if label in FACTS}


def given_facts(film: Any) -> set[str]:
    """Where the log does not say which facts were the admin's, all that the film has may be."""
    values = {fact: getattr(film, fact) for fact in FACTS.values()}
    return {fact for fact, value in values.items() if (value.exists() if hasattr(value, "exists") else value)}


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("catalog", "0004_kinds_themes_and_provenance"),
    ]

    operations = [migrations.RunPython(keep_edits, migrations.RunPython.noop)]
