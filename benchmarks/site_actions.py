"""What `benchmarks.commands` does to a site without a command. Each imports only what it uses, since that is timed."""

import json
import random
import zipfile
from pathlib import Path

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, OutsideId, Source
from moviesite.ratings.models import ChangeCounter, FilmScore, Mark


def fill_small_site():
    from benchmarks.busy_site import build

    build(15_000, 100_000)


def prepare(folder):
    """Writes the files that are imported and asked about, leaves a model and its kernels, and describes the site."""
    from benchmarks.imports import write_table
    from moviesite.exports.formats import FORMATS
    from recommender.services.trained import current_model
    from recommender.services.training import precompute
    from recommender.services.warmup import warm_up_classic, warm_up_model

    folder, rng = Path(folder), random.Random(0)
    names = list(ChangeCounter.objects.order_by("changes", "pk").values_list("member__username", flat=True))
    typical, keenest = (Member.objects.get(username=name) for name in (names[len(names) // 2], names[-1]))
    for number, member in enumerate((typical, keenest)):
        Member.objects.create_user(f"newcomer{number}")
        (folder / f"history-{number}.json").write_text(FORMATS["json"].write(member), "utf-8")

    rated = OutsideId.objects.filter(source=Source.IMDB, film__site_score__isnull=False).order_by("pk")
    imdb_ids, some = list(rated.values_list("value", flat=True)), rng.choices(names, k=200)
    (folder / "some").write_text("\n".join(some[:20]))
    pairs = [(name, imdb_id) for name in some for imdb_id in rng.choices(imdb_ids, k=100)]
    write_table(folder / "pairs.csv", "member,imdb_id", pairs)
    marks = ((*pair, rng.randint(1, 10)) for pair in pairs[::10])
    write_table(folder / "marks.csv", "member,imdb_id,rating (out of 10)", marks)
    films = (
        (f"Unheard-of film {number}", 1950 + number % 70, "Drama", f"Director {number % 999}")
        for number in range(10_000)
    )
    write_table(folder / "films.csv", "title,year,genres,directors", films)

    if current_model() is None:
        precompute()
    warm_up_model(current_model())
    warm_up_classic()
    count = Mark.objects.count()
    description = {
        "marks": count,
        "summary": f"{count:,} marks, {Member.objects.count():,} members, {Film.objects.count():,} films",
        "members": {
            "typical member": typical.username,
            f"member with {keenest.marks.count():,} marks": keenest.username,
        },
    }
    print(json.dumps(description))


def pack(folder, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in Path(folder).iterdir():
            archive.write(file, file.name)


def undo_first_import(username):
    from moviesite.imports.members.undoing import undo

    job = Member.objects.get(username=username).imports.earliest("pk")
    job.update(undone=True)
    undo(job)


def delete_account(username):
    from moviesite.pages.leaving import leave

    leave(Member.objects.get(username=username))


def merge(which):
    from moviesite.merging.films import merge_films

    scores = FilmScore.objects.order_by("-count", "pk")
    start = 0 if which == "popular" else scores.count() // 2
    merge_films(*(score.film for score in scores[start : start + 2]))
