"""Print the lists that invented tastes get on a new site, with their reasons and how many films are on taste.

python -m benchmarks.tastes [ML_LATEST_SMALL] [--tastes FILE] [--quiet]

The site has the built-in catalogue and one member for each taste, who rates its films in one sitting and in no order.
With ML_LATEST_SMALL, those are then loaded as reference ratings and the lists are made again. The tastes, and the
rules for what is on taste, are model-written. A film whose facts are unknown to the site is off taste.
"""

import argparse
import random
import re
import time
import tomllib
from dataclasses import replace
from pathlib import Path

from benchmarks.live_site import new_site

TOP, SECONDS_PER_MARK = 10, 20
VISITS = {"just rated": True, "coming back": False}


def find_film(name, language):
    from moviesite.catalog.models import Film

    title, year = re.fullmatch(r"(.+?)(?: \((\d{4})\))?", name).groups()
    films = Film.objects.filter(**{"title_en" if language == "en" else "title_zh": title}, fame__isnull=False)
    return films.get(year=year) if year else films.get()


def add_member(name, taste):
    from moviesite.accounts.models import Member
    from moviesite.ratings.services import rate_film, save_mark

    member, began = Member.objects.create(username=name), int(time.time()) - 3600
    ratings = [(film, int(stars)) for stars, films in taste["stars"].items() for film in films]
    random.Random(name).shuffle(ratings)
    for number, (film, stars) in enumerate(ratings):
        mark = rate_film(member, find_film(film, taste["language"]), score=2 * stars)
        mark.moment = began + SECONDS_PER_MARK * number
        save_mark(mark)


def meets(film, rules):
    from moviesite.sources.builtin import vocabulary

    def holds(fact, wanted):
        if fact in ("years", "fame"):
            return wanted[0] <= ((film.year if fact == "years" else film.fame) or 0) <= wanted[1]
        if fact == "countries":
            countries = vocabulary("countries.csv", "code")
            wanted = [countries[code].english for code in wanted]
        return getattr(film, fact).filter(name_en__in=wanted).exists()

    return all(holds(fact, wanted) for fact, wanted in rules.items())


def judge(name, taste, visit, quiet):
    """Prints a member's list, and returns how many of its films are on taste."""
    from django.utils import translation

    from moviesite.accounts.models import Member
    from recommender.services.prediction import films_for
    from recommender.services.users import user_context

    user = replace(user_context(Member.objects.get(username=name)), just_rated=VISITS[visit])
    with translation.override(taste["language"]):
        picks = films_for(user, limit=TOP)
        fits = {interest: [meets(pick.film, rules) for pick in picks] for interest, rules in taste["interests"].items()}
        on_taste = list(map(any, zip(*fits.values(), strict=True)))
        parts = ", ".join(f"{interest} {sum(fit)}" for interest, fit in fits.items())
        print(f"{name}, {visit}: {sum(on_taste)} of {TOP} ({parts})")
        for pick, fit in zip(picks, on_taste, strict=True):
            if not quiet:
                print(f"  {'+' if fit else '-'} {pick.film.title} ({pick.film.year}): {pick.reason}")
    return sum(on_taste)


def report(title, tastes, quiet):
    from recommender.services.training import precompute

    precompute()
    print(f"\n# {title}")
    counts = [judge(name, taste, visit, quiet) for name, taste in tastes.items() for visit in VISITS]
    print(f"{title}: {sum(counts) / len(counts) / TOP:.0%} on taste, and at worst {min(counts)} of {TOP}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reference", type=Path, nargs="?")
    parser.add_argument("--tastes", type=Path, default=Path(__file__).with_suffix(".toml"))
    parser.add_argument("--quiet", action="store_true", help="print only the counts")
    args = parser.parse_args()
    tastes = tomllib.loads(args.tastes.read_text(encoding="utf-8"))
    with new_site():
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        call_command("load_catalog")
        for name, taste in tastes.items():
            add_member(name, taste)
        report("Without reference ratings", tastes, args.quiet)
        if args.reference:
            call_command("import_data", str(args.reference))
            report("With reference ratings", tastes, args.quiet)


if __name__ == "__main__":
    main()
