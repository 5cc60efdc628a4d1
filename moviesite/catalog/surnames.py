"""People often name a director by surname alone: 诺兰, or Nolan."""

from collections import defaultdict
from collections.abc import Iterable

from moviesite.catalog.models import Film, Person
from moviesite.catalog.names import fold, fold_words


def words_of(name: str) -> list[str]:
    return fold_words(name.replace("-", "")).split()


def directors_by_surname(names: Iterable[str]) -> dict[str, int]:
    """For each name that is the last word of one director's name, and no part of another's, that director's id."""
    wanted = {name: fold(name) for name in names if len(words_of(name)) == 1}
    if not wanted:
        return {}
    credited = Film.directors.through.objects.filter(film__listed=True).values("person")
    bearers, surnames = defaultdict(set), {}
    for person_id, *both in Person.objects.filter(pk__in=credited).values_list("pk", "name_en", "name_zh"):
        for words in filter(None, map(words_of, both)):
            surnames[words[-1]] = person_id
            for word in words:
                bearers[word].add(person_id)
    return {name: surnames[key] for name, key in wanted.items() if key in surnames and len(bearers[key]) == 1}
