"""Give films their genres, countries and people, which are added as they are first named."""

from collections.abc import Sequence
from typing import Any

from moviesite.catalog.indexing import log
from moviesite.catalog.models import Country, Film, Genre, Person
from moviesite.catalog.names import fold
from moviesite.db.bulk import insert_rows
from moviesite.imports.rows import Name
from moviesite.ratings.models import FilmScore
from moviesite.ratings.renown import update_renown

LabelModel = type[Genre] | type[Country] | type[Person]
LABELS: dict[str, LabelModel] = {"genres": Genre, "countries": Country, "directors": Person, "cast": Person}


class Labeller:
    def __init__(self) -> None:
        self.known: dict[LabelModel, dict[str, int]] = {}

    def add(self, relation: str, names_by_film: dict[int, tuple[Name, ...]]) -> None:
        """A film that already has labels of this kind keeps them, and gains none."""
        model, through = LABELS[relation], getattr(Film, relation).through
        labelled = set(through.objects.filter(film__in=names_by_film).values_list("film", flat=True))
        wanted = [(pk, name) for pk, names in names_by_film.items() if pk not in labelled for name in names]
        if wanted:
            ids = self.ids_of(model, [name for _pk, name in wanted])
            pairs = dict.fromkeys((film_id, ids[name]) for film_id, name in wanted)
            insert_rows(through, ["film_id", f"{model._meta.model_name}_id"], pairs)
            if model is Genre:  # A film's score is compared within its genres.
                update_renown(FilmScore.objects.filter(film__in=names_by_film).values_list("film", flat=True))

    def ids_of(self, model: LabelModel, names: Sequence[Name]) -> dict[Name, int]:
        if model not in self.known:
            stored = model.objects.values_list("pk", "name_en", "name_zh")
            self.known[model] = {fold(name): pk for pk, *both in stored for name in both if name}
        known, keys = self.known[model], {name: [fold(text) for text in name if text] for name in names}
        new: list[Any] = []
        pending: dict[str, Any] = {}
        for name, own in keys.items():
            if not any(key in known or key in pending for key in own):
                new.append(model(name_en=name.english, name_zh=name.chinese))
                pending.update(dict.fromkeys(own, new[-1]))
        model.objects.bulk_create(new)
        known.update((key, label.pk) for key, label in pending.items())
        if model is Person:
            log((None, person.pk) for person in new)
        return {name: next(known[key] for key in own if key in known) for name, own in keys.items()}
