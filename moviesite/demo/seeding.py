"""Fill a site with the demo, or with one worked example."""

import secrets
from pathlib import Path

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.catalog.genres import genre_names
from moviesite.catalog.models import Source
from moviesite.core.errors import InputError
from moviesite.demo.catalogue import DemoFilm, read_demo_films
from moviesite.demo.community import Community
from moviesite.demo.simulation import simulate_members
from moviesite.files.tables import read_file
from moviesite.imports.films import store_films
from moviesite.imports.readers.sheet import read_sheet
from moviesite.imports.rows import FilmRow, Name
from moviesite.imports.sheets import import_sheet
from moviesite.ratings.bulk import store_marks
from moviesite.ratings.incoming import WATCHED, WISH, IncomingMark
from moviesite.ratings.models import Mark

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
def seed_demo() -> None:
    if has_demo():
        return
    films = read_demo_films()
    rows = [film_row(film) for film in films]
    film_ids = store_films(rows, add_ambiguous=True).ids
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
            film_ids[rows[mark.film]],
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
    community = Community(simulated, member_ids, films, [film_ids[row] for row in rows])
    community.bring_to_life(newcomer=Member.objects.get(pk=directory.require("rock")))


def seed_example(name: str) -> None:
    path = Path(__file__).with_name(f"{name}.csv")
    import_sheet(read_sheet(read_file(path), path.name, scale=EXAMPLES[name][0]), SIMULATED)


def film_row(film: DemoFilm) -> FilmRow:
    return FilmRow(
        title=Name(film.title_en, film.title_zh),
        year=film.year,
        ids=((Source.IMDB.value, film.imdb_id),) if film.imdb_id else (),
        original_title=film.original_title,
        genres=tuple(Name(*genre_names(genre)) for genre in film.genres),
        countries=film.countries,
        directors=film.directors,
        cast=film.cast,
        summary=Name(film.summary_en, film.summary_zh),
    )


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
