"""Write the listed films, with only what the built-in catalogue, Wikidata and the admins say of them."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.utils.translation import gettext as _

from moviesite.catalog.models import Alias, Film, OutsideId
from moviesite.catalog.provenance import COLUMNS, PLAIN, RELATIONS, TITLES, has_value, recorded_facts
from moviesite.core.errors import InputError
from moviesite.db.bulk import batches
from moviesite.sources.transfer.format import FORMAT, SOURCES, VERSION

FILMS_PER_BATCH = 2000


def export_catalog(path: Path) -> int:
    """Return how many films were written. An existing file is never replaced."""
    try:
        with path.open("x", encoding="utf-8") as file, TemporaryFile("w+", encoding="utf-8", dir=path.parent) as films:
            count = 0
            for entry in entries():
                films.write(json_line(entry))
                count += 1
            file.write(json_line({"format": FORMAT, "version": VERSION, "films": count}))
            films.seek(0)
            shutil.copyfileobj(films, file)
    except OSError as error:
        raise InputError(_("Cannot write %(path)s: %(reason)s.") % {"path": path, "reason": error.strerror}) from error
    return count


def json_line(value: dict[str, Any]) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str) + "\n"


def entries() -> Iterator[dict[str, Any]]:
    # Not by id, which would tell which films the site had before it loaded a catalogue.
    listed = Film.objects.listed().order_by("year", *TITLES).values_list("pk", flat=True)
    for batch in batches(listed, FILMS_PER_BATCH):
        films, recorded = Film.objects.select_related("series").in_bulk(batch), recorded_facts(batch)
        labels = {relation: labels_by_film(relation, batch) for relation in RELATIONS}
        ids = by_film(OutsideId.objects.filter(film__in=batch, is_exportable=True), "source", "value")
        aliases = by_film(Alias.objects.filter(film__in=batch, is_exportable=True), "name")
        for pk in filter(films.__contains__, batch):
            values = own_values(films[pk]) | {relation: named[pk] for relation, named in labels.items() if named[pk]}
            groups = {
                name: group
                for name, source in SOURCES.items()
                if (group := {fact: value for fact, value in values.items() if recorded[pk].get(fact) == source})
            }
            if any(title in group for group in groups.values() for title in TITLES):
                yield {"facts": groups, "ids": ids[pk], "other_names": [name for (name,) in aliases[pk]]}


def own_values(film: Film) -> dict[str, Any]:
    values = {fact: getattr(film, fact) for fact in [*PLAIN, "kind"]}
    values["series"] = film.series and (film.series.name_en, film.series.name_zh)
    return {fact: values[fact] for fact in COLUMNS if has_value(film, fact)}


def labels_by_film(relation: str, film_ids: list[int]) -> defaultdict[int, list[Any]]:
    field = getattr(Film, relation).field
    label = field.m2m_reverse_field_name()
    links = field.remote_field.through.objects.filter(film__in=film_ids)
    return by_film(links, f"{label}__name_en", f"{label}__name_zh")


def by_film(rows: Any, *fields: str) -> defaultdict[int, list[Any]]:
    grouped = defaultdict(list)
    for film_id, *values in rows.order_by("pk").values_list("film", *fields):
        grouped[film_id].append(values)
    return grouped
