"""Fill a site with the demo, or with one worked example."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.demo.catalogue import DemoFilm, read_demo_films
from moviesite.demo.community import Community
from moviesite.demo.simulation import simulate_members
from moviesite.files.tables import read_file
from moviesite.imports.readers.sheet import read_sheet
from moviesite.imports.rows import FilmRow
from moviesite.imports.sheets import import_sheet
from moviesite.ratings.bulk import store_marks
from moviesite.ratings.incoming import WATCHED, WISH, IncomingMark
from moviesite.ratings.models import Mark
from moviesite.sources.builtin import load_built_in, read_built_in

# Each example's scale, and the member whose numbers it is about.
EXAMPLES = {"critics": (5, "rock"), "letters": (10, "A")}
ADMIN = "demo-admin"
SIMULATED = Member.Origin.SIMULATED


def has_demo() -> bool:
    return Member.objects.simulated().filter(is_staff=False).exists()


def refuse_real_site() -> None:
    if not has_demo() and Member.objects.exclude(origin=SIMULATED).exists():
        raise InputError(
            "This site has real members, and the demo would mix simulated ones in with them. "
            "Run `serve` for this site, or set MOVIESITE_DATA_DIR to a new folder for the demo."
        )


@transaction.atomic
def seed_demo(catalogue: Sequence[FilmRow] | None = None) -> None:
    """`catalogue` may be a part of the built-in one, with all of the demo's films."""
    if has_demo():
        return
    catalogue = catalogue or read_built_in()
    loaded = load_built_in(rows=catalogue).ids
    films = read_demo_films(catalogue)
    film_ids = [loaded[film.row] for film in films]
    add_summaries(films, film_ids)
    seed_example("critics")

    simulated = simulate_members(films, now=timezone.now())
    directory = Directory()
    directory.add_missing((member.username for member in simulated), SIMULATED)
    member_ids = [directory.require(member.username) for member in simulated]
    named = [Member(pk=pk, display_name=one.display_name) for pk, one in zip(member_ids, simulated, strict=True)]
    Member.objects.bulk_update(named, ["display_name"])
    store_marks(
        IncomingMark(
            member_id,
            film_ids[mark.film],
            WISH if mark.wish else WATCHED,
            mark.score,
            mark.moment.date(),
            int(mark.moment.timestamp()),
        ).viewed()
        for member_id, member in zip(member_ids, simulated, strict=True)
        for mark in member.marks
    )
    # As if made on the site, day by day: a feed folds imported marks into one entry.
    Mark.objects.filter(member__in=member_ids).update_unrecorded(edited=F("moment"), announced=F("moment"))
    community = Community(simulated, member_ids, films, film_ids)
    community.bring_to_life(newcomer=Member.objects.get(pk=directory.require("rock")))


def seed_example(name: str) -> None:
    path = Path(__file__).with_name(f"{name}.csv")
    import_sheet(read_sheet(read_file(path), path.name, scale=EXAMPLES[name][0]), SIMULATED)


def add_summaries(films: Sequence[DemoFilm], film_ids: Sequence[int]) -> None:
    stored = Film.objects.in_bulk(film_ids)
    for film, pk in zip(films, film_ids, strict=True):
        stored[pk].summary_zh = stored[pk].summary_zh or film.summary_zh
        stored[pk].summary_en = stored[pk].summary_en or film.summary_en
    Film.objects.bulk_update(stored.values(), ["summary_zh", "summary_en"])


def issue_passwords(member_name: str) -> dict[str, str]:
    """New passwords for one simulated member and the demo's admin. A real account is never touched."""
    Member.objects.get_or_create(
        username_key=ADMIN,
        namesake_number=0,
        defaults={"username": ADMIN, "origin": SIMULATED, "is_staff": True, "is_superuser": True},
    )
    passwords = {}
    for member in Member.objects.simulated().filter(username__in=[member_name, ADMIN]).order_by("is_staff"):
        passwords[member.username] = secrets.token_hex(6)
        member.set_password(passwords[member.username])
        member.save(update_fields=["password"])
    return passwords
