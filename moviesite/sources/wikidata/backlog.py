"""Which films are still to be asked about."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Case, Exists, OuterRef, QuerySet, When
from django.utils import timezone

from moviesite.catalog.models import Film, OutsideId, Source
from moviesite.merging.duplicates import Ids
from moviesite.ratings.models import Mark, best_known_first
from moviesite.sources.wikidata.by_title import films_without_ids
from moviesite.sources.wikidata.items import ID_PROPERTIES
from moviesite.sources.wikidata.models import Answer, Lookup
from recommender.models import ReferenceSet

DAYS_UNTIL_ASKED_AGAIN = dict.fromkeys(Answer, 90) | {Answer.FOUND: 365, Answer.PUT_OFF: 1}


def waiting_ids() -> QuerySet[OutsideId]:
    answered = Lookup.objects.filter(outside_id=OuterRef("pk"), due__gt=timezone.now())
    return OutsideId.objects.filter(~Exists(answered), source__in=ID_PROPERTIES, film__listed=True)


def films_waiting() -> int:
    return waiting_ids().values("film").distinct().count() + films_without_ids().count()


def next_films(count: int) -> list[int]:
    """Publicly marked films go first. Then come Douban's, which gain most, and the best known."""
    unmarked = ~Exists(Mark.objects.public().filter(film=OuterRef("film")))
    ordered = waiting_ids().order_by(
        unmarked, Case(When(source=Source.DOUBAN, then=0), default=1), best_known_first("film__"), "film"
    )
    return list(dict.fromkeys(ordered.values_list("film", flat=True)[: count * len(ID_PROPERTIES)]))[:count]


def remember(answers: Iterable[tuple[Ids, Answer]]) -> None:
    by_id, now = {outside_id: answer for ids, answer in answers for outside_id in ids}, timezone.now()
    stored = OutsideId.objects.filter(
        source__in=ID_PROPERTIES, value__in={value for _source, value in by_id}, film__listed=True
    )
    lookups = [
        Lookup(outside_id_id=pk, answer=answer, due=now + timedelta(DAYS_UNTIL_ASKED_AGAIN[answer]))
        for pk, source, value in stored.values_list("pk", "source", "value")
        if (answer := by_id.get((source, value)))
    ]
    Lookup.objects.bulk_create(
        lookups, update_conflicts=True, unique_fields=["outside_id"], update_fields=["answer", "due"]
    )


def films_to_gain() -> dict[str, int]:
    """How many waiting films are cut off from the reference ratings, and how many lack a Chinese title."""
    others = OutsideId.objects.filter(film=OuterRef("film"), source__in=[Source.IMDB, Source.TMDB])
    cut_off = waiting_ids().filter(~Exists(others), source=Source.DOUBAN, film__reference_score=None)
    unnamed = Film.objects.filter(Exists(waiting_ids().filter(film=OuterRef("pk"))), title_zh="")
    return {"cut_off": cut_off.count() if ReferenceSet.objects.exists() else 0, "unnamed": unnamed.count()}
