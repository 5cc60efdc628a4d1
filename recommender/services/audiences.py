"""Films and predicted stars for an audience. Everyone may see the results, so only public marks are read."""

from collections.abc import Collection, Sequence

import numpy as np
from django.db.models import Count, F, Q, QuerySet

from moviesite.catalog.models import Film
from moviesite.ratings.models import Mark
from moviesite.ratings.models.marks import is_wished
from recommender.engine.data import Marks
from recommender.engine.stars import predict_stars
from recommender.services.choices import ids_in
from recommender.services.groups import GroupPick, rank_for_group
from recommender.services.kinds import current_kinds
from recommender.services.marks import ABSENT, in_columns, positions, read_public_marks
from recommender.services.own_marks import read_counts
from recommender.services.trained import current_key, current_model


def version_of(member_ids: Sequence[int]) -> object:
    """While it stays the same, so do the results for this audience."""
    counts = read_counts(sorted(member_ids))
    return current_key(), [(member_id, own.public_changes) for member_id, own in counts.items()]


def public_histories(member_ids: Collection[int]) -> Marks:
    return read_public_marks(np.array(sorted(member_ids), np.int64))


def films_for_audience(member_ids: Collection[int], among: QuerySet[Film], *, limit: int) -> list[GroupPick]:
    """The best first. Without a model, or any marks to give it, they are wished-for and well-regarded films."""
    trained, histories = current_model(), public_histories(member_ids)
    if trained is None or not len(histories.films):
        return well_regarded(member_ids, among, limit=limit)
    marks = Mark.objects.public().filter(member__in=member_ids)
    allowed = np.isin(trained.film_ids, ids_in(among, "pk"))
    return rank_for_group(trained, current_kinds(trained), histories, marks, limit=limit, allowed=allowed)


def well_regarded(member_ids: Collection[int], among: QuerySet[Film], *, limit: int) -> list[GroupPick]:
    marks = Mark.objects.public().filter(member__in=member_ids)
    films = among.filter(kind=Film.Kind.FILM)
    wished = marks.wished().filter(film__in=films).values("film").annotate(count=Count("*")).order_by("-count", "film")
    unseen = films.exclude(pk__in=marks.watched().values("film"))
    regarded = unseen.order_by(*(F(f"renown__{name}").desc(nulls_last=True) for name in ("merit", "popularity")), "pk")
    film_ids = [*(row["film"] for row in wished[:limit]), *regarded.values_list("pk", flat=True)[:limit]]
    return list(describe_films(member_ids, film_ids).values())[:limit]


def describe_films(member_ids: Collection[int], film_ids: Sequence[int]) -> dict[int, GroupPick]:
    """How many have not seen each film, and how many wish for it. It needs no model, and predicts no dislike."""
    marks = Mark.objects.public().filter(member__in=member_ids, film__in=film_ids).values_list("film")
    rows = marks.annotate(
        seen=Count("pk", filter=Q(status=Mark.Status.WATCHED)), wishing=Count("pk", filter=is_wished())
    )
    people, counts = len(member_ids), dict.fromkeys(film_ids, (0, 0))
    counts |= {film_id: (seen, wishing) for film_id, seen, wishing in rows.order_by()}
    return {pk: GroupPick(pk, people, people - seen, wishing, 0) for pk, (seen, wishing) in counts.items()}


def stars_for_audience(member_ids: Collection[int], film_id: int) -> dict[int, float]:
    """By member, or empty if the model does not know the film. Their own marks of that film are not folded in."""
    trained = current_model()
    if trained is None or not member_ids or (column := int(positions(trained.film_ids, film_id))) == ABSENT:
        return {}
    marks, rows = public_histories(member_ids), np.arange(len(member_ids))
    histories = in_columns(marks.where(marks.films != film_id), trained.film_ids)
    stars = predict_stars(trained.model.stars, histories, rows, np.full(len(rows), column))
    return dict(zip(sorted(member_ids), stars.tolist(), strict=True))


def mean_stars_for_audience(member_ids: Collection[int], film_ids: Sequence[int]) -> dict[int, float]:
    """By film, for those that the model knows."""
    if (trained := current_model()) is None or not member_ids:
        return {}
    columns = positions(trained.film_ids, film_ids)
    columns, people = columns[columns != ABSENT], len(member_ids)
    histories = in_columns(public_histories(member_ids), trained.film_ids)
    rows = np.repeat(np.arange(people), len(columns))
    stars = predict_stars(trained.model.stars, histories, rows, np.tile(columns, people)).reshape(people, len(columns))
    return dict(zip(trained.film_ids[columns].tolist(), stars.mean(axis=0).tolist(), strict=True))
