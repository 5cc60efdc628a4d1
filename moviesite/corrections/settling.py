"""An admin accepts or dismisses a correction, or its member withdraws it."""

from django.db import transaction
from django.db.models import Q, QuerySet

from moviesite.catalog.models import Alias, Authority, Film, Flag
from moviesite.catalog.provenance import record_edits, recorded_facts, store_facts
from moviesite.corrections.suggesting import TRANSLATED_TITLES, members_agree_on_series, set_facts
from moviesite.merging.duplicates import best_first
from moviesite.merging.films import merge_films
from recommender.services.dismissals import unhide_film


def open_flags() -> QuerySet[Flag]:
    """A flag is out of sight while one of its films is."""
    flags = Flag.objects.filter(Q(other_film=None) | Q(other_film__listed=True), film__listed=True)
    return flags.select_related("film", "other_film", "member")


def is_applied(flag: Flag) -> bool:
    if flag.kind == Flag.Kind.SERIES:
        return flag.film.kind == Film.Kind.SERIES
    return flag.kind == Flag.Kind.NAME and flag.name in (flag.film.title_zh, flag.film.title_en)


def saying_the_same(flag: Flag) -> QuerySet[Flag]:
    same = Q(film=flag.film, other_film=flag.other_film, name=flag.name)
    if flag.other_film:
        same |= Q(film=flag.other_film, other_film=flag.film)
    return Flag.objects.filter(same, kind=flag.kind)


def accept(flag: Flag) -> None:
    if flag.other_film_id:
        merge_films(*best_first([flag.film_id, flag.other_film_id]))  # which deletes the flags
        return
    with transaction.atomic():
        if flag.kind == Flag.Kind.SERIES:
            decide_kind(flag.film, Film.Kind.SERIES)
        elif not is_applied(flag) and not flag.film.aliases.filter(name=flag.name).exists():
            Alias.objects.create(film=flag.film, name=flag.name)
        saying_the_same(flag).delete()


@transaction.atomic
def dismiss(flag: Flag) -> None:
    take_back(flag)
    if flag.kind == Flag.Kind.SERIES and not flag.film.kind_is_certain:
        decide_kind(flag.film, Film.Kind.FILM)  # Otherwise the same members could make it a series again.
    saying_the_same(flag).delete()


@transaction.atomic
def withdraw(flag: Flag) -> None:
    Flag.objects.filter(pk=flag.pk).delete()
    if flag.kind == Flag.Kind.SERIES:
        unhide_film(flag.member, flag.film)
        if members_agree_on_series(flag.film):
            return
    take_back(flag)


def decide_kind(film: Film, kind: Film.Kind) -> None:
    set_facts(film, kind=kind, kind_is_certain=True)
    record_edits(film.pk, ["kind"])


def take_back(flag: Flag) -> None:
    """Undo what the flag changed, unless a better source has since said the same."""
    film, recorded = flag.film, recorded_facts([flag.film_id])[flag.film_id]
    from_members = [fact for fact, source in recorded.items() if source == Authority.MEMBER]
    for fact in from_members:
        if fact == "kind" and flag.kind == Flag.Kind.SERIES:
            set_facts(film, kind=Film.Kind.FILM, kind_is_certain=False)
        elif fact in TRANSLATED_TITLES and flag.name and getattr(film, fact) == flag.name and has_other_title(film):
            set_facts(film, **{fact: ""})
        else:
            continue
        del recorded[fact]
        store_facts({film.pk: recorded})


def has_other_title(film: Film) -> bool:
    return sum(map(bool, (film.title_zh, film.title_en, film.original_title))) > 1
