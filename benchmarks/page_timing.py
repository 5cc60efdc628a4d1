"""Times pages, star clicks and the fold-in, in a process prepared as the server's is. Needs Django set up."""

from collections import defaultdict

import numpy as np
from django.conf import settings
from django.test import Client
from threadpoolctl import threadpool_limits

from benchmarks.page_map import SKIPPED, PageMap, address
from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.operations.web import warm_up
from moviesite.pages.regions import PANEL_SIZE
from moviesite.ratings.models import Mark
from moviesite.ratings.services import rate_film
from recommender.services.askers import asker_for
from recommender.services.prediction import films_for
from recommender.services.similarity import people_for

CLICK, FOLD_IN = "star click with both panels", "fold-in of films and people"
PANELS = ["films_panel", "people_panel"]
CSRF_TOKEN = "a" * 32
# Clicks and fold-ins have targets of their own, and so need more samples than one page does.
CLICKS_PER_ROUND = 4


def client_for(member):
    client = Client(enforce_csrf_checks=True, headers={"Host": "localhost", "X-CSRFToken": CSRF_TOKEN})
    client.cookies[settings.CSRF_COOKIE_NAME] = CSRF_TOKEN
    if member:
        client.force_login(member)
    return client


class Stopwatch:
    def __init__(self, clock, only):
        self.clock, self.only = clock, only
        self.times = defaultdict(lambda: defaultdict(list))

    def run(self, row, kind, function, *arguments):
        if self.only in row:
            start = self.clock()
            function(*arguments)
            self.times[row][kind].append(1000 * (self.clock() - start))

    def print(self, title, kinds):
        print(f"\n{title:30}" + "".join(f"{kind:>16}" for kind in kinds))
        for row, by_kind in self.times.items():
            print(f"{row:30}" + "".join(cell(by_kind.get(kind)) for kind in kinds))

    def of(self, *kinds):
        return [one for by_kind in self.times.values() for kind in kinds for one in by_kind.get(kind, ())]


def cell(times):
    return "{:9.1f} /{:5.1f}".format(*np.percentile(times, [50, 95])) if times else " " * 16


def fetch(client, page, language):
    response = client.get(page, headers={"Accept-Language": language})
    if response.status_code != 200:
        raise SystemExit(f"{page} answered {response.status_code}.")


def click(client, film):
    response = client.post(address("mark", film.pk), {"score": 9, "live": PANELS}, headers={"HX-Request": "true"})
    if response.status_code != 200 or list(response.json()["regions"]) != PANELS:
        raise SystemExit(f"A star click on film {film.pk} did not bring both panels.")


def fold_in(member):
    asker = asker_for(member)
    if len(films_for(asker, limit=PANEL_SIZE)) + len(people_for(asker, limit=PANEL_SIZE)) < 2 * PANEL_SIZE:
        raise SystemExit(f"The panels of {member} are not full.")


def time_new_marks(site, member, client, kind, turn, clicks, fold_ins):
    """Each mark is removed again, so that every run finds the same marks."""
    unseen = Film.objects.exclude(marks__member=member)
    for number in range(turn * CLICKS_PER_ROUND, (turn + 1) * CLICKS_PER_ROUND):
        wanted = [*(site.popular if number % 2 else []), *site.obscure[number:]][:1000]
        film = unseen.filter(pk__in=wanted).latest("site_score__count")
        try:
            clicks.run(CLICK, kind, click, client, film)
            rate_film(member, film, score=8)
            fold_ins.run(FOLD_IN, kind, fold_in, member)
        finally:
            member.marks.filter(film=film).delete()


def measure(clock, rounds, only):
    site = PageMap()
    if left_out := site.left_out():
        raise SystemExit(f"Neither timed nor named as skipped: {', '.join(left_out)}")
    keen, devoted, operator = (Member.objects.get(username=name) for name in ("keen", "devoted", "operator"))
    viewers = {"visitor": [None], "typical": site.typical, "1,000 marks": [keen], "10,000 marks": [devoted]}
    clients = {member: client_for(member) for member in [None, *site.typical, keen, devoted, operator]}
    print(f"{Mark.objects.count():,} marks, {Film.objects.count():,} films, {Member.objects.count():,} members")
    print(f"Typical members have {', '.join(str(member.marks.count()) for member in site.typical)} marks.")
    print("Every member has just rated a film, so no page can use their stored panels.")
    for reason, names in SKIPPED.items():
        print(f"Skipped ({reason}): {' '.join(names.split())}")

    def visit(turns):
        pages, clicks, fold_ins, admin_lists = watches = [Stopwatch(clock, only) for _ in range(4)]
        for turn in turns:
            language = settings.LANGUAGES[turn % 2][0]
            for kind, members in viewers.items():
                member = members[turn % len(members)]
                if member:
                    time_new_marks(site, member, clients[member], kind, turn, clicks, fold_ins)
                for row, page in site.pages(member, turn).items():
                    pages.run(row, kind, fetch, clients[member], page, language)
            for row, page in site.admin_pages().items():
                admin_lists.run(row, "operator", fetch, clients[operator], page, language)
        return watches

    warm_up()
    with threadpool_limits(1):
        visit([rounds, rounds + 1])  # untimed: a process reads each template and language once
        report(list(viewers), *visit(range(rounds)))


def report(kinds, pages, clicks, fold_ins, admin_lists):
    pages.print("ms: median / 95%", kinds)
    clicks.print("", kinds)
    fold_ins.print("", kinds)
    admin_lists.print("", ["operator"])
    print()
    for name, times, target in [
        ("all pages", pages.of(*kinds), 50),
        (CLICK, clicks.of(*kinds), 60),
        ("fold-in at 1,000 marks", fold_ins.of("1,000 marks"), 20),
    ]:
        if times:
            verdict = "met" if np.percentile(times, 95) < target else "MISSED"
            print(f"{name:30}{cell(times)}   95% of {len(times):,} under {target} ms: {verdict}")
