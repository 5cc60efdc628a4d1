from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from django.db.models import QuerySet

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.catalog.models import OutsideId, Source
from moviesite.core.commands import whole_number
from moviesite.core.errors import InputError
from moviesite.db.bulk import batches
from moviesite.files.output import FORMATS, write_rows
from recommender.management.asking import MEMBERS_PER_BATCH, AskingCommand
from recommender.services.methods import AUTO
from recommender.services.pools import default_workers
from recommender.services.reasons import with_reasons
from recommender.services.users import UserContext, read_user_contexts

FILM_COLUMNS = ["member", "rank", "imdb_id", "title", "year", "predicted", "reason", "douban_id"]
PEOPLE_COLUMNS = ["member", "rank", "other", "similarity", "shared"]


class Command(AskingCommand):
    help = "List the films, or the people, that members see on their pages."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("members", nargs="*", metavar="MEMBER")
        parser.add_argument("--all", action="store_true", dest="everyone", help="every member")
        parser.add_argument("--people", action="store_true", help="list people instead of films")
        parser.add_argument("--just-rated", action="store_true", help="as if each member had rated a film just now")
        parser.add_argument("--limit", type=whole_number(1, 10_000), default=10)
        parser.add_argument("--format", choices=FORMATS, default="table")
        super().add_arguments(parser)

    def handle(self, members: list[str], everyone: bool, people: bool, method: str, **options: Any) -> None:
        if bool(members) == everyone:
            raise InputError("Name one or more members, or give --all.")
        active = Member.objects.filter(is_active=True).order_by("pk").values_list("pk", flat=True)
        member_ids = list(active if everyone else dict.fromkeys(map(Directory().require, members)))
        if method == AUTO and member_ids:
            self.ensure_model()
        self.method = self.open_method(method, options["neighbours"])
        list_rows = self.people_rows if people else self.film_rows
        rows = (
            row for batch in batches(member_ids, MEMBERS_PER_BATCH) for row in list_rows(users_in_order(batch), options)
        )
        if not write_rows(self.stdout, PEOPLE_COLUMNS if people else FILM_COLUMNS, rows, options["format"]):
            self.note("There is nothing to suggest yet.")

    def film_rows(self, users: list[UserContext], options: dict[str, Any]) -> Iterator[Sequence[Any]]:
        users = [replace(user, just_rated=True) for user in users] if options["just_rated"] else users
        lists = with_reasons(users, self.method.films(users, limit=options["limit"]), workers=default_workers())
        films = {pick.film.pk: pick.film for picks in lists for pick in picks}
        imdb_ids = look_up(OutsideId.objects.filter(source=Source.IMDB), "film", "value", films)
        douban_ids = look_up(OutsideId.objects.filter(source=Source.DOUBAN), "film", "value", films)
        names = usernames(user.member_id for user in users)
        cells = {pk: (imdb_ids.get(pk), film.title, film.year) for pk, film in films.items()}
        for user, picks in zip(users, lists, strict=True):
            for rank, pick in enumerate(picks, 1):
                pk = pick.film.pk
                yield names.get(user.member_id), rank, *cells[pk], pick.predicted, pick.reason, douban_ids.get(pk)

    def people_rows(self, users: list[UserContext], options: dict[str, Any]) -> Iterator[Sequence[Any]]:
        lists = self.method.people(users, limit=options["limit"])
        others = (match.other_id for matches in lists for match in matches)
        names = usernames([*others, *(user.member_id for user in users)])
        for user, matches in zip(users, lists, strict=True):
            for rank, match in enumerate(matches, 1):
                yield names.get(user.member_id), rank, names.get(match.other_id), match.similarity, match.shared


def usernames(member_ids: Iterable[int]) -> dict[int, str]:
    return look_up(Member.objects.all(), "pk", "username", member_ids)


def look_up(rows: QuerySet[Any], key: str, value: str, ids: Iterable[int]) -> dict[int, str]:
    pairs = (rows.filter(**{f"{key}__in": batch}).values_list(key, value) for batch in batches(set(ids)))
    return dict(chain.from_iterable(pairs))


def users_in_order(member_ids: list[int]) -> list[UserContext]:
    users = {user.member_id: user for user in read_user_contexts(member_ids)}
    return [users[member_id] for member_id in member_ids]
