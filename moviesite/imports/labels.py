"""Give films their genres, countries and people, which are added as they are first named."""

from collections.abc import Collection, Sequence
from typing import Any

from moviesite.catalog.countries import country_names
from moviesite.catalog.indexing import log
from moviesite.catalog.models import Country, Film, Genre, Person
from moviesite.catalog.names import fold
from moviesite.catalog.surnames import directors_by_surname
from moviesite.db.bulk import insert_rows
from moviesite.imports.rows import Name
from moviesite.ratings.models import FilmScore
from moviesite.ratings.renown import update_renown

LabelModel = type[Genre] | type[Country] | type[Person]
LABELS: dict[str, LabelModel] = {"genres": Genre, "countries": Country, "directors": Person, "cast": Person}


class Labeller:
    def __init__(self) -> None:
        self.known: dict[LabelModel, dict[str, int]] = {}

    def add(self, relation: str, names_by_film: dict[int, tuple[Name, ...]], typed: Collection[Name] = ()) -> None:
        """A film that already has labels of this kind keeps them, and gains none. `typed` names may be surnames."""
        model, through = LABELS[relation], getattr(Film, relation).through
        labelled = set(through.objects.filter(film__in=names_by_film).values_list("film", flat=True))
        wanted = [(pk, name) for pk, names in names_by_film.items() if pk not in labelled for name in names]
        if wanted:
            ids = self.ids_by_surname(typed) if relation == "directors" else {}
            ids |= self.ids_of(model, [name for _pk, name in wanted if name not in ids])
            pairs = dict.fromkeys((film_id, ids[name]) for film_id, name in wanted)
            insert_rows(through, ["film_id", f"{model._meta.model_name}_id"], pairs)
            if model is Genre:  # A film's score is compared within its genres.
                update_renown(FilmScore.objects.filter(film__in=names_by_film).values_list("film", flat=True))

    def ids_by_surname(self, names: Collection[Name]) -> dict[Name, int]:
        texts = {name: "".join(name) for name in names if not all(name)}
        found = directors_by_surname(text for text in texts.values() if fold(text) not in self.stored(Person))
        return {name: found[text] for name, text in texts.items() if text in found}

    def stored(self, model: LabelModel) -> dict[str, int]:
        """Ids by folded name."""
        if model not in self.known:
            rows = list(model.objects.values_list("pk", "name_en", "name_zh"))
            if model is Country:  # 香港, stored by an earlier import, is also 中国香港, unless that is stored too.
                rows = [(pk, *country_names(*both)) for pk, *both in rows] + rows
            self.known[model] = {fold(name): pk for pk, *both in rows for name in both if name}
        return self.known[model]

    def ids_of(self, model: LabelModel, names: Sequence[Name]) -> dict[Name, int]:
        usual = {name: Name(*country_names(*name)) if model is Country else name for name in set(names)}
        known, keys = self.stored(model), {name: [fold(text) for text in usual[name] if text] for name in names}
        new: list[Any] = []
        pending: dict[str, Any] = {}
        for name, own in keys.items():
            if not any(key in known or key in pending for key in own):
                new.append(model(name_en=usual[name].english, name_zh=usual[name].chinese))
                pending.update(dict.fromkeys(own, new[-1]))
        model.objects.bulk_create(new)
        known.update((key, label.pk) for key, label in pending.items())
        if model is Person:
            log((None, person.pk) for person in new)
        return {name: next(known[key] for key in own if key in known) for name, own in keys.items()}
