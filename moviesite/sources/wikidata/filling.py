"""Give films what they lack. What they have is never replaced."""

from django.db import transaction

from moviesite.catalog.models import Film, Genre
from moviesite.catalog.names import fold
from moviesite.imports.films import Additions
from moviesite.imports.labels import LABELS, Labeller
from moviesite.imports.matching import Matcher
from moviesite.imports.rows import Name
from moviesite.sources.wikidata.items import LABEL_PROPERTIES, Item
from moviesite.sources.wikidata.naming import film_row


@transaction.atomic
def fill_in(items: dict[int, Item]) -> None:
    """By film."""
    own_genres = {fold(name) for names in Genre.objects.values_list("name_en", "name_zh") for name in names}
    rows = {film_id: film_row(item, own_genres) for film_id, item in items.items()}
    matcher, additions, stored = Matcher(list(rows.values())), Additions(), Labeller()
    rows = {film_id: row for film_id, row in rows.items() if film_id in matcher.by_pk}
    for film_id, row in rows.items():
        additions.fill_in(matcher.by_pk[film_id], row, matcher)
    additions.save()
    for relation in LABEL_PROPERTIES:
        names = {film_id: getattr(row, relation) for film_id, row in rows.items()}
        stored.add(relation, names)
        complete_labels(relation, names)


def complete_labels(relation: str, names_by_film: dict[int, tuple[Name, ...]]) -> None:
    """Douban gave 宫崎骏 and IMDb Hayao Miyazaki. The film keeps one of the two, which gets both names."""
    label_field = str(LABELS[relation]._meta.model_name)
    links = getattr(Film, relation).through.objects.filter(film__in=names_by_film).select_related(label_field)
    seen = set()
    for link in links.order_by(label_field):
        label = getattr(link, label_field)
        keys = {fold(name) for name in (label.name_en, label.name_zh) if name}
        name = next((name for name in names_by_film[link.film_id] if keys <= set(map(fold, name))), None)
        if name is None:
            continue
        if (link.film_id, name) in seen:
            link.delete()
        elif all(name) and not (label.name_en and label.name_zh):
            label.name_en, label.name_zh = name
            label.save()
        seen.add((link.film_id, name))
