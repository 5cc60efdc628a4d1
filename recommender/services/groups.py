"""Choosing a film for a group: who can be in it, its films, and why each is there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, pgettext
from numpy.typing import NDArray

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.bulk import integer_columns
from moviesite.ratings.explore import Selection
from moviesite.ratings.models import Mark
from moviesite.ratings.models.marks import MarkQuerySet
from recommender.engine import ranking
from recommender.engine.data import WISH, Marks
from recommender.models import HiddenFilm
from recommender.services.choices import ids_in
from recommender.services.kinds import Kinds
from recommender.services.marks import ABSENT, Ids, in_columns, positions, read_public_marks
from recommender.services.trained import Trained
from recommender.services.users import user_context

MAX_PEOPLE = 200  # with the member who asks


class Everyone(models.TextChoices):
    FOLLOWED = "followed", gettext_lazy("Everyone I follow")
    SITE = "site", gettext_lazy("Everyone on the site")


class GroupTooLargeError(Exception):
    def __init__(self) -> None:
        super().__init__(_("A group can have up to %(most)d people, you included.") % {"most": MAX_PEOPLE})


class UnknownCompanionsError(Exception):
    """One message for every cause, so that it gives no block away."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(_("No member whom you can add has the username: %(names)s") % {"names": ", ".join(names)})


@dataclass(frozen=True)
class GroupPick:
    film_id: int
    people: int
    unseen: int
    wishing: int
    may_dislike: int

    @property
    def reason(self) -> str:
        if self.unseen == self.people:
            parts = [_("None of you has seen it")]
        else:
            text = ngettext(
                "%(count)d of %(people)d has not seen it", "%(count)d of %(people)d have not seen it", self.unseen
            )
            parts = [text % {"count": self.unseen, "people": self.people}]
        if self.wishing:
            text = ngettext("%(count)d wishes for it", "%(count)d wish for it", self.wishing)
            parts.append(text % {"count": self.wishing})
        if self.may_dislike:
            parts.append(_("%(count)d may dislike it") % {"count": self.may_dislike})
        return pgettext("between clauses", ", ").join(parts)


def possible_companions(member: Member) -> QuerySet[Member]:
    """Someone who stays out of matching can be added only by a member whom they follow and who follows them."""
    others = Member.objects.visible_to(member).exclude(pk=member.pk)
    return others.filter(Q(opted_out=False) | Q(pk__in=member.friends().values("pk"))).order_by("username")


def find_companions(member: Member, usernames: Collection[str], everyone: str | None = None) -> list[Member]:
    names = set(usernames) - {member.username}
    if len(names) >= MAX_PEOPLE:
        raise GroupTooLargeError
    found = possible_companions(member)
    if everyone != Everyone.SITE:
        asked = Q(username__in=names)
        if everyone == Everyone.FOLLOWED:
            asked |= Q(pk__in=member.follows.values("other"))
        found = found.filter(asked)
    companions = list(found[:MAX_PEOPLE])
    if len(companions) == MAX_PEOPLE:
        raise GroupTooLargeError
    if unknown := names - {companion.username for companion in companions}:
        raise UnknownCompanionsError(sorted(unknown))
    return companions


def films_for_group(
    member: Member,
    companions: Sequence[Member],
    *,
    limit: int,
    genre: int | None = None,
    theme: int | None = None,
    decade: int | None = None,
    length: str | None = None,
    in_library: bool = False,
) -> list[GroupPick]:
    """Uses the member's own marks, and only the public ones of `companions`, who come from `find_companions`."""
    user = user_context(member)
    if (trained := user.trained) is None:
        return []
    film_ids, ids = trained.film_ids, sorted(companion.pk for companion in companions)
    marks = Marks.stack(user.marks, read_public_marks(np.array(ids, np.int64)))
    readable = Mark.objects.filter(member__in=[member.pk, *ids]).visible_to(member)
    # "Not for me" is private and shows in the order, so only a friend's counts: following back is the consent.
    friends = member.friends().filter(pk__in=ids).values("pk")
    [hidden] = integer_columns(HiddenFilm.objects.filter(member__in=friends).values_list("film"))
    allowed = ~np.isin(film_ids, list(user.hidden_films))
    if genre or theme or decade or length or in_library:
        selection = Selection(member, genre=genre, theme=theme, decade=decade, length=length, in_library=in_library)
        allowed &= np.isin(film_ids, ids_in(Film.objects.filter(selection.condition()), "pk"))
    objections = count_each(film_ids, hidden)
    return rank_for_group(trained, user.kinds, marks, readable, limit=limit, allowed=allowed, objections=objections)


def rank_for_group(
    trained: Trained,
    kinds: Kinds,
    marks: Marks,
    readable: MarkQuerySet,
    *,
    limit: int,
    allowed: NDArray[np.bool_],
    objections: Ids | None = None,
) -> list[GroupPick]:
    """`marks` has a row for each person. `readable` is the same marks in the database."""
    film_ids = trained.film_ids
    [again] = integer_columns(readable.watched().filter(wish_again=True).values_list("film"))
    # A wish vouches for a title that might be a series, as it does on the member's own list.
    is_wished = np.isin(film_ids, np.concatenate([marks.films[marks.scores == WISH], again]))
    allowed = allowed & (kinds.films_among(film_ids) | is_wished & ~np.isin(film_ids, kinds.series))
    picks = ranking.group_films(
        trained.model.ranking,
        trained.model.stars,
        in_columns(marks, film_ids),
        limit=limit,
        allowed=allowed,
        wishes_again=count_each(film_ids, again),
        objections=objections,
    )
    rows = np.column_stack([film_ids[picks.films], picks.unseen, picks.wishing, picks.may_dislike]).tolist()
    return [GroupPick(film_id, len(marks), unseen, wishing, disliking) for film_id, unseen, wishing, disliking in rows]


def count_each(film_ids: Ids, occurrences: Ids) -> Ids:
    columns = positions(film_ids, occurrences)
    return np.bincount(columns[columns != ABSENT], minlength=len(film_ids))
