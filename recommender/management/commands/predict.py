from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from moviesite.accounts.services import Directory
from moviesite.catalog.ids import imdb_id
from moviesite.catalog.models import NameKey, OutsideId, Source
from moviesite.catalog.names import fold
from moviesite.core.errors import InputError
from moviesite.db.bulk import batches
from moviesite.files.output import write_rows
from moviesite.files.tables import read_file, read_table
from recommender.management.asking import MEMBERS_PER_BATCH, AskingCommand
from recommender.services.methods import AUTO
from recommender.services.users import read_user_contexts

HEADERS = {"member": ["member", "user", "用户"], "imdb_id": ["imdb_id", "imdb"], "title": ["title", "片名"]}


class Pair(NamedTuple):
    member: str
    film: str
    member_id: int
    film_id: int


class Command(AskingCommand):
    help = "Predict stars for a table of `member, imdb_id` pairs (or `member, title`), and write them as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="PAIRS.csv")
        super().add_arguments(parser)

    def handle(self, path: Path, method: str, neighbours: int, **options: Any) -> None:
        film_column, pairs = read_pairs(path)
        wanted = defaultdict(list)
        for pair in pairs:
            wanted[pair.member_id].append(pair.film_id)
        if method == AUTO and pairs:
            self.ensure_model(pair.film_id for pair in pairs)
        chosen = self.open_method(method, neighbours)
        stars: dict[int, Iterator[float | None]] = {}
        for batch in batches(wanted, MEMBERS_PER_BATCH):
            users = read_user_contexts(batch)
            found = chosen.stars(users, [wanted[user.member_id] for user in users])
            stars |= {user.member_id: iter(values) for user, values in zip(users, found, strict=True)}
        rows = ((pair.member, pair.film, next(stars[pair.member_id])) for pair in pairs)
        write_rows(self.stdout, ["member", film_column, "predicted"], rows, "csv")


def read_pairs(path: Path) -> tuple[str, list[Pair]]:
    """The name of the column that holds the films, and the pairs."""
    table = read_table(read_file(path), path.name, HEADERS)
    column = "title" if "title" in table.columns and "imdb_id" not in table.columns else "imdb_id"
    table.require("member", column)
    directory = Directory()
    by_imdb_id = OutsideId.objects.filter(source=Source.IMDB, film__listed=True).values_list("value", "film")
    film_ids = dict(by_imdb_id) if column == "imdb_id" else {}

    def read_pair(cells: dict[str, str]) -> Pair:
        film = cells[column] if column == "title" else imdb_id(cells[column]) or cells[column]
        if film not in film_ids:
            film_ids[film] = film_called(film, column)
        return Pair(cells["member"], film, directory.require(cells["member"]), film_ids[film])

    return column, list(table.read_each(read_pair))


def film_called(name: str, column: str) -> int:
    named = NameKey.objects.filter(key=fold(name), film__listed=True)
    found = list(named.values_list("film", flat=True)) if column == "title" else []
    if len(found) != 1:
        raise InputError(f"{'Several films have' if found else 'No film has'} the {column} “{name}”.")
    return found[0]
