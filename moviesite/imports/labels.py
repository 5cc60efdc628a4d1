"""Give films their genres, countries and people, which are added as they are first named."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from moviesite.catalog.countries import country_names
from moviesite.catalog.indexing import log
from moviesite.catalog.likeness import same_people
from moviesite.catalog.models import Country, Film, Genre, Person
from moviesite.catalog.names import fold
from moviesite.catalog.surnames import directors_by_surname
from moviesite.db.bulk import insert_rows
from moviesite.imports.rows import Name
from moviesite.ratings.models import FilmScore
from moviesite.ratings.renown import update_renown

LabelModel = type[Genre] | type[Country] | type[Person]
LABELS: dict[str, LabelModel] = {"genres": Genre, "countries": Country, "directors": Person, "cast": Person}


@dataclass(slots=True)
class Label:
    pk: int
    chinese: str


class Labeller:
    def __init__(self) -> None:
        self.known: dict[LabelModel, dict[str, Label]] = {}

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

    def stored(self, model: LabelModel) -> dict[str, Label]:
        """By folded name."""
        if model not in self.known:
            rows = list(model.objects.values_list("pk", "name_en", "name_zh"))
            if model is Country:  # 香港, stored by an earlier import, is also 中国香港, unless that is stored too.
                rows = [(pk, *country_names(*both)) for pk, *both in rows] + rows
            self.known[model] = {fold(name): Label(pk, zh) for pk, en, zh in rows for name in (en, zh) if name}
        return self.known[model]

    def ids_of(self, model: LabelModel, names: Sequence[Name]) -> dict[Name, int]:
        known, labels, new = self.stored(model), {}, []
        for given in dict.fromkeys(names):
            name = Name(*country_names(*given)) if model is Country else given
            if (label := find_label(model, known, name)) is None:
                label = Label(0, name.chinese)
                new.append((label, model(name_en=name.english, name_zh=name.chinese)))
                for text in filter(None, name):
                    known.setdefault(fold(text), label)
            labels[given] = label
        created: list[Any] = [instance for _label, instance in new]
        model.objects.bulk_create(created)
        for label, instance in new:
            label.pk = instance.pk
        if model is Person:
            log((None, person.pk) for person in created)
        return {name: label.pk for name, label in labels.items()}


def find_label(model: LabelModel, known: dict[str, Label], name: Name) -> Label | None:
    by_english, by_chinese = (known.get(fold(text)) if text else None for text in name)
    if model is Person and by_english and are_namesakes(name.chinese, by_english.chinese):
        return by_chinese
    return by_english or by_chinese


def are_namesakes(first: str, second: str) -> bool:
    """陈咏燊 and 陈锦鸿 are both Sunny Chan. A name with a dot is a transliteration, and those vary."""
    return bool(first and second) and "·" not in first + second and same_people([first], [second]) is False
