"""Write rows' facts on their films, wherever no better source has spoken."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from moviesite.catalog.indexing import index_names, log
from moviesite.catalog.models import Alias, Authority, Film, OutsideId, Person, Series
from moviesite.catalog.names import fold
from moviesite.catalog.provenance import ALIASES, COLUMNS, IDS, RELATIONS, TITLES, Facts, recorded_facts, store_facts
from moviesite.db.bulk import batches, insert_rows
from moviesite.imports.labels import Labeller
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings.renown import update_renown


@dataclass
class Change:
    film: Film  # unsaved, if it is new
    row: FilmRow
    sources: Facts  # of the facts that the row speaks of


def write_facts(changes: Sequence[Change], labeller: Labeller) -> None:
    """Each film comes once."""
    new, old = ([one.film for one in changes if (one.film.pk is None) == is_new] for is_new in (True, False))
    old_ids = [film.pk for film in old]
    recorded = recorded_facts(old_ids)
    facts = [recorded[one.film.pk] if one.film.pk else {} for one in changes]
    old_titles = {film.pk: titles_of(film) for film in old}
    series = label_ids(Series, [one.row.series for one in changes if one.row.series], labeller)
    for change, known in zip(changes, facts, strict=True):
        for fact, values in column_values(change.row, series).items():
            if takes(change, fact, known, has_value=bool(values[0]), is_gap=not getattr(change.film, COLUMNS[fact][0])):
                for column, value in zip(COLUMNS[fact], values, strict=True):
                    setattr(change.film, column, value)
    Film.objects.bulk_create(new)
    columns = [column for some in COLUMNS.values() for column in some]
    Film.objects.bulk_create(old, update_conflicts=True, unique_fields=["id"], update_fields=columns)
    by_film = {change.film.pk: known for change, known in zip(changes, facts, strict=True)}
    for relation in RELATIONS:
        write_labels(relation, changes, by_film, labeller)
    write_aliases(changes, by_film, old_titles)
    write_ids([change for change in changes if IDS not in by_film[change.film.pk]])
    store_facts(by_film)
    index_names(by_film)
    update_renown(list(by_film))


def takes(change: Change, fact: str, known: Facts, *, has_value: bool, is_gap: bool) -> bool:
    """Whether the row's value is to replace the film's. If so, its source is noted in `known`."""
    source, earlier = change.sources.get(fact), known.get(fact, Authority.DATA_SET)
    if source is None or earlier == Authority.ADMIN:
        return False
    if not has_value:
        # A corrected built-in row withdraws what it no longer says. Other sources' rows may just be incomplete.
        is_withdrawn = source == earlier == Authority.BUILT_IN
        if is_withdrawn:
            del known[fact]
        return is_withdrawn
    if is_gap or source >= max(earlier, Authority.BUILT_IN):
        known[fact] = source
        return True
    return False


def column_values(row: FilmRow, series: dict[Name, int]) -> dict[str, tuple[Any, ...]]:
    return {
        "title_en": (row.title.english,),
        "title_zh": (row.title.chinese,),
        "summary_en": (row.summary.english,),
        "summary_zh": (row.summary.chinese,),
        "series": (series[row.series] if row.series else None,),
        "kind": (bool(row.kind), row.kind or Film.Kind.FILM),
        **{fact: (getattr(row, fact),) for fact in ("original_title", "year", "minutes", "released", "fame", "regard")},
    }


def titles_of(film: Film) -> list[str]:
    return [title for fact in TITLES if (title := getattr(film, fact))]


def write_labels(relation: str, changes: Sequence[Change], facts: dict[int, Facts], labeller: Labeller) -> None:
    field = getattr(Film, relation).field
    through, model = field.remote_field.through, field.related_model
    links = through.objects.filter(film__in=facts)
    labelled = set(links.values_list("film", flat=True))
    wanted: dict[int, tuple[Name, ...]] = {}
    for change in changes:
        film_id, names = change.film.pk, getattr(change.row, relation)
        if takes(change, relation, facts[film_id], has_value=bool(names), is_gap=film_id not in labelled):
            wanted[film_id] = names
    ids = label_ids(model, [name for names in wanted.values() for name in names], labeller)
    links.filter(film__in=labelled.intersection(wanted)).delete()
    pairs = dict.fromkeys((film_id, ids[name]) for film_id, names in wanted.items() for name in names)
    insert_rows(through, ["film_id", f"{model._meta.model_name}_id"], pairs)


def label_ids(model: Any, names: Sequence[Name], labeller: Labeller) -> dict[Name, int]:
    """A label that had a name in only one language gains the other."""
    ids = labeller.ids_of(model, names) if names else {}
    whole = {pk: name for name, pk in ids.items() if all(name)}
    for batch in batches(whole):
        halves = list(model.objects.filter(pk__in=batch).exclude(name_en__gt="", name_zh__gt=""))
        for label in halves:
            label.name_en = label.name_en or whole[label.pk].english
            label.name_zh = label.name_zh or whole[label.pk].chinese
        model.objects.bulk_create(
            halves, update_conflicts=True, unique_fields=["id"], update_fields=["name_en", "name_zh"]
        )
        if model is Person:
            log((None, person.pk) for person in halves)
    return ids


def write_aliases(changes: Sequence[Change], facts: dict[int, Facts], old_titles: dict[int, list[str]]) -> None:
    """A title that was replaced, or that lost to a better source's, becomes another name."""
    stored: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for pk, film_id, name in Alias.objects.filter(film__in=old_titles).values_list("pk", "film", "name"):
        stored[film_id][fold(name)] = pk
    aliases, confirmed = [], []
    for change in changes:
        film_id = change.film.pk
        given = {} if ALIASES in facts[film_id] else {fold(name): name for name in change.row.names}
        names = {fold(name): name for name in old_titles.get(film_id, ())} | given
        known = {*map(fold, titles_of(change.film)), *stored[film_id]}
        aliases += [(film_id, name, key in given) for key, name in names.items() if key not in known]
        confirmed += [pk for key, pk in stored[film_id].items() if key in given]
    insert_rows(Alias, ["film_id", "name", "is_exportable"], aliases)
    Alias.objects.filter(pk__in=confirmed).update(is_exportable=True)


def write_ids(changes: Sequence[Change]) -> None:
    """A film gains no id that another has, and none of a kind that it has."""
    wanted = dict.fromkeys((change.film.pk, *one) for change in changes for one in change.row.ids)
    own = list(OutsideId.objects.filter(film__in={film_id for film_id, _source, _value in wanted}))
    kinds = {(one.film_id, one.source) for one in own}
    new = (
        OutsideId(film_id=film_id, source=source, value=value, is_exportable=True)
        for film_id, source, value in wanted
        if (film_id, source) not in kinds
    )
    OutsideId.objects.bulk_create(new, ignore_conflicts=True)
    confirmed = [one.pk for one in own if (one.film_id, one.source, one.value) in wanted]
    OutsideId.objects.filter(pk__in=confirmed).update(is_exportable=True)
