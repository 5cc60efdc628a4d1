"""A member's corrections. One member alone replaces nothing that others rely on.

A change to a shared film keeps its `Flag` even when it applies at once, so that an admin sees it and can take it back.
"""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Alias, Authority, Film, Flag, NameKey
from moviesite.catalog.names import fold, is_chinese
from moviesite.catalog.provenance import recorded_facts, store_facts
from moviesite.catalog.titles import keys_to_look_up
from moviesite.core.errors import InputError
from moviesite.ratings.models import ListEntry, Mark
from moviesite.web import limits
from recommender.services.dismissals import hide_film

CORRECTIONS_PER_DAY = 30
MEMBERS_TO_AGREE = 2
TRANSLATED_TITLES = ["title_zh", "title_en"]


def is_own(member: Member, film: Film) -> bool:
    """They added it, and no catalogue, admin or other member has had to do with it since."""
    return (
        film.added_by_id == member.pk
        and film.origin != Film.Origin.SITE
        and all(source == Authority.MEMBER for source in recorded_facts([film.pk])[film.pk].values())
        and not Mark.objects.filter(film=film).exclude(member=member).exists()
        and not ListEntry.objects.filter(film=film).not_belonging_to(member).exists()
    )


def count_correction(member: Member) -> None:
    try:
        limits.count(f"correction {member.pk}", CORRECTIONS_PER_DAY, 86_400)
    except limits.RateLimitError as error:
        message = _("You have made %(limit)d corrections today, which is the limit. Please come back tomorrow.")
        raise InputError(message % {"limit": CORRECTIONS_PER_DAY}) from error


def set_facts(film: Film, **values: Any) -> None:
    for field, value in values.items():
        setattr(film, field, value)
    film.save(update_fields=values)


def set_as_member(film: Film, fact: str, **values: Any) -> None:
    """Any data source may replace it."""
    set_facts(film, **values)
    store_facts({film.pk: recorded_facts([film.pk])[film.pk] | {fact: Authority.MEMBER}})


@transaction.atomic
def correct_own_film(member: Member, film: Film, changes: Mapping[str, Any]) -> None:
    if not is_own(member, film):
        raise InputError(_("Others now rely on this film, so only an admin can change it."))
    count_correction(member)
    set_facts(film, **changes, **({"kind_is_certain": True} if "kind" in changes else {}))


def add_flag(member: Member, film: Film, kind: Flag.Kind, **details: Any) -> None:
    if not film.listed:
        raise InputError(_("This film is not in the shared catalogue."))
    if Flag.objects.get_or_create(member=member, film=film, kind=kind, **details)[1]:
        count_correction(member)


@transaction.atomic
def flag_duplicate(member: Member, film: Film, other: Film) -> None:
    """A merge cannot be undone, so it always waits for an admin."""
    if other == film:
        raise InputError(_("Choose two different films."))
    add_flag(member, film, Flag.Kind.DUPLICATE, other_film=other)


@transaction.atomic
def suggest_name(member: Member, film: Film, name: str, title_field: str = "") -> bool:
    """Return whether it became the title that `title_field` names. Any other name waits for an admin."""
    names = [film.title_zh, film.title_en, *Alias.objects.filter(film=film).values_list("name", flat=True)]
    if title_field and is_chinese(name) != (title_field == "title_zh"):
        raise InputError(_("That title is not in the language that you chose."))
    if name in names[:2] or (not title_field and fold(name) in map(fold, [*names, film.original_title])):
        raise InputError(_("The film already has that name."))
    add_flag(member, film, Flag.Kind.NAME, name=name)
    if not title_field or not may_fill(film, title_field, name):
        return False
    set_as_member(film, title_field, **{title_field: name})
    return True


def may_fill(film: Film, title_field: str, name: str) -> bool:
    """Another film's name would draw that film's imported marks to this one."""
    namesakes = NameKey.objects.filter(key__in=keys_to_look_up(name), film__listed=True).exclude(film=film)
    was_emptied = recorded_facts([film.pk])[film.pk].get(title_field) == Authority.ADMIN
    return not (getattr(film, title_field) or was_emptied or namesakes.exists())


@transaction.atomic
def call_a_series(member: Member, film: Film) -> bool:
    """Return whether it is now a series for everyone. Members cannot overrule a source that says it is a film."""
    if film.kind == Film.Kind.SERIES:
        return True
    add_flag(member, film, Flag.Kind.SERIES)
    hide_film(member, film)
    if film.kind_is_certain or not members_agree_on_series(film):
        return False
    set_as_member(film, "kind", kind=Film.Kind.SERIES, kind_is_certain=True)
    return True


def members_agree_on_series(film: Film) -> bool:
    flags = Flag.objects.filter(film=film, kind=Flag.Kind.SERIES, member__is_active=True)
    return flags.values("member").distinct().count() >= MEMBERS_TO_AGREE
