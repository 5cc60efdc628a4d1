"""Wikidata's items on their way into the catalogue."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Count, Max

from moviesite.catalog.models import Authority, Country, Genre, NameChange, OutsideId, Series, Source
from moviesite.catalog.names import fold
from moviesite.imports.rows import FilmRow
from moviesite.merging.duplicates import ids_of
from moviesite.sources.loading import Loader
from moviesite.sources.wikidata.backlog import remember
from moviesite.sources.wikidata.identity import holders_of, rests_on_tmdb_alone
from moviesite.sources.wikidata.items import Item
from moviesite.sources.wikidata.models import Answer
from moviesite.sources.wikidata.naming import film_row


def new_loader() -> Loader:
    loader = Loader(Authority.WIKIDATA)
    # A count of articles understates how well known a Chinese film is, so that fame only fills a gap.
    loader.sources["fame"] = Authority.DATA_SET
    return loader


class KeptLoader:
    """A loader reads every person, which takes seconds on a large site. This one lasts until others change a name."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.loader, self.version = new_loader(), tuple[object, ...]()

    @transaction.atomic
    def load(self, items: Collection[Item]) -> int:
        if self.version != labels_version():
            self.forget()
        self.version = ()  # A load that fails leaves it knowing labels that were rolled back.
        count = load_items(items, self.loader)
        self.version = labels_version()
        return count


def labels_version() -> tuple[object, ...]:
    others = (model.objects.aggregate(Count("pk"), Max("pk")) for model in (Genre, Country, Series))
    return NameChange.objects.values_list("pk", "token").last(), *others


def rows_of(items: Iterable[Item]) -> dict[str, FilmRow]:
    """By item number. An item that has no title in a language of the site, and no original title, is left out."""
    own_genres = {fold(name) for names in Genre.objects.values_list("name_en", "name_zh") for name in names}
    rows = {item.number: film_row(item, own_genres) for item in items}
    return {number: row for number, row in rows.items() if any(row.title) or row.original_title}


def load_items(items: Collection[Item], loader: Loader | None = None) -> int:
    """Add these films, or update those that are here. Returns how many there were."""
    holders = holders_of({item.number: item for item in items})
    ids = ids_of(set().union(*holders.values()))
    for item in items:
        for film_id in holders[item.number]:
            if rests_on_tmdb_alone(ids[film_id], item):
                item.contested |= ids[film_id] & item.ids
    rows = list(rows_of(items).values())
    (loader or new_loader()).load(rows)
    remember((set(row.ids), Answer.FOUND) for row in rows)
    return len(rows)


@transaction.atomic
def fill_in(items: dict[int, Item]) -> None:
    """By film, for items that are known to be these films. The number tells the loader so."""
    numbers = [OutsideId(film_id=pk, source=Source.WIKIDATA, value=item.number) for pk, item in items.items()]
    OutsideId.objects.bulk_create(numbers, ignore_conflicts=True)
    load_items(items.values())
