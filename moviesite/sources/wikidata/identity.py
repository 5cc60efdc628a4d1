"""Which films a Wikidata item shows to be duplicates. Where there is any doubt, nothing is joined or filled in."""

from itertools import combinations
from typing import NamedTuple

from moviesite.catalog.models import OutsideId, Source
from moviesite.merging.duplicates import Ids, conflicts, ids_of
from moviesite.sources.wikidata.client import BROKEN, Client, NoAnswerError
from moviesite.sources.wikidata.items import Item, claimants, describe
from moviesite.sources.wikidata.models import Answer


class Finding(NamedTuple):
    answer: Answer
    ids: Ids  # those that the answer is about
    film_ids: frozenset[int] = frozenset()  # the films that the item is
    item: Item | None = None


def identify(client: Client, film_ids: list[int]) -> list[Finding]:
    """Changes nothing, so that a failure at any point leaves no answer half applied."""
    own = ids_of(film_ids)
    claims = claimants(client, set().union(*own.values()))

    def items_of(film_id: int) -> set[str]:
        return set().union(*(claims[outside_id] for outside_id in own[film_id]))

    numbers = {film_id: items_of(film_id) for film_id in film_ids}
    items = describe(client, set().union(*(found for found in numbers.values() if len(found) == 1)))
    # Each was found by an id a moment ago, so one without any is missing from the reply.
    if any(len(item.ids) == 1 for item in items.values()):
        raise NoAnswerError(BROKEN)
    holders = holders_of(items)
    own |= ids_of(set().union(*holders.values()) - own.keys())
    # A film that is about to be joined may have a further id, which Wikidata gives to another item.
    claims |= {outside_id: {number} for number, item in items.items() for outside_id in item.ids - claims.keys()}
    claims |= claimants(client, set().union(*own.values()) - claims.keys())

    def judge(film_id: int) -> Finding:
        if len(numbers[film_id]) != 1:
            return Finding(Answer.CONFLICT if numbers[film_id] else Answer.UNKNOWN, own[film_id])
        [number] = numbers[film_id]
        item, same = items[number], holders[number] | {film_id}
        if not item.kind:
            return Finding(Answer.NOT_A_FILM, own[film_id])
        if any(items_of(one) - {number} for one in same) or is_doubtful(item, [own[one] for one in same]):
            return Finding(Answer.CONFLICT, own[film_id])
        return Finding(Answer.FOUND, item.ids.union(*(own[one] for one in same)), frozenset(same), item)

    return [judge(film_id) for film_id in film_ids]


def holders_of(items: dict[str, Item]) -> dict[str, set[int]]:
    """The listed films that have any of each item's ids."""
    values = {value for item in items.values() for _source, value in item.ids}
    stored = OutsideId.objects.filter(source__in=Source.values, value__in=values, film__listed=True)
    films = {(source, value): film_id for source, value, film_id in stored.values_list("source", "value", "film")}
    return {number: {films[one] for one in item.ids if one in films} for number, item in items.items()}


def is_doubtful(item: Item, films: list[Ids]) -> bool:
    """An item with two ids of one kind may cover both parts of a film, unless one film here has them both."""
    in_conflict = any(conflicts(*pair) for pair in combinations([item.ids, *films], 2))
    unproven = any(rests_on_tmdb_alone(ids, item) for ids in films)
    return bool(item.contested) or in_conflict or unproven or not any(item.doubled <= ids for ids in films)


def rests_on_tmdb_alone(ids: Ids, item: Item) -> bool:
    """A data set's TMDB id may be a series', which is another film's number, so a better id has to agree too."""
    better = {outside_id for outside_id in ids if outside_id[0] in (Source.IMDB, Source.DOUBAN, Source.WIKIDATA)}
    return bool(better) and not better & item.ids
