"""Server time of every page, form, API route, export and admin list on a generated site, through all middleware.

python -m benchmarks.pages [--marks N] [--films N] [--keep FOLDER] [--full] [--only PATTERN] [--rounds N] [--cpu]
                           [--heaviest]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import django

# An older site no longer has a busy last week.
GOOD_FOR = 86_400


def prepare(parser, options, folder):
    built = folder / "generated"
    if not built.exists() and folder.exists() and any(folder.iterdir()):
        parser.error(f"{folder} is neither empty nor a site that this benchmark finished building.")
    if built.exists() and time.time() - built.stat().st_mtime > GOOD_FOR:
        parser.error(f"The site in {folder} is more than a day old. Delete it, or give another folder.")
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(MOVIESITE_DATA_DIR=str(folder), DJANGO_SETTINGS_MODULE="moviesite.settings")
    os.environ["MOVIESITE_WRITES_PER_MINUTE"] = "100000"
    django.setup()

    from django.core.management import call_command

    from benchmarks.busy_site import build
    from benchmarks.heaviest_member import grow
    from moviesite.accounts.models import Member
    from recommender.services.trained import current_model
    from recommender.services.training import precompute

    call_command("migrate", verbosity=0)
    if not built.exists():
        build(options.films, options.marks)
        if options.heaviest:
            grow(Member.objects.get(username="devoted"))
        built.touch()
    if current_model() is None:
        precompute()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the site here for the next run")
    parser.add_argument("--cpu", action="store_true", help="report CPU time, which is steadier on a busy machine")
    parser.add_argument("--rounds", type=int, default=5, help="requests for each page and kind of viewer")
    parser.add_argument("--only", default="", metavar="PATTERN", help="time only star clicks and the rows that match")
    parser.add_argument("--full", action="store_true", help="print a row for each request")
    parser.add_argument("--heaviest", action="store_true", help="build the largest member as large as the limits allow")
    parser.add_argument("--films", type=int, default=100_000)
    parser.add_argument("--marks", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        prepare(parser, options, options.keep or Path(temporary))

        from benchmarks.page_timing import measure, report

        watch = measure(time.process_time if options.cpu else time.perf_counter, options.rounds, options.only)
        report(watch, in_full=options.full)


if __name__ == "__main__":
    main()
