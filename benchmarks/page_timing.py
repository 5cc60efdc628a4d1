"""Times requests in a process prepared as the server's is. Needs Django set up."""

import re
from collections import defaultdict
from contextlib import contextmanager, nullcontext

import numpy as np
from django.conf import settings
from django.db import transaction
from django.test import Client
from threadpoolctl import threadpool_limits

from benchmarks.page_map import PANELS, SKIPPED, Interface, PageMap
from moviesite.accounts.models import Member
from moviesite.accounts.tokens import make_token
from moviesite.api.urls import PREFIX
from moviesite.catalog.models import Film
from moviesite.operations.web import warm_up
from moviesite.ratings.changes import Entry, record
from moviesite.ratings.models import Mark

CSRF_TOKEN = "a" * 32
TOKEN_NAME = "benchmark"
VIEWERS = ["visitor", "typical", "1,000 marks", "most marks", "operator"]
# A request that has taken this long since its first time is not made again for the same kind of viewer.
PATIENCE = 3000
# On a live site, about this share of members has changed a mark since the last precompute.
ONE_CHANGED_IN = 100
SLOWEST_SHOWN = 12
TARGETS = {Interface.PAGE: 50, Interface.CLICK: 100}


class Browser:
    def __init__(self, member):
        self.client = Client(enforce_csrf_checks=True, headers={"Host": "localhost", "X-CSRFToken": CSRF_TOKEN})
        self.client.cookies[settings.CSRF_COOKIE_NAME] = CSRF_TOKEN
        self.authorization = {}
        if member:
            self.client.force_login(member)
            member.tokens.filter(name=TOKEN_NAME).delete()
            self.authorization = {"Authorization": f"Bearer {make_token(member, TOKEN_NAME)}"}

    def send(self, request, language):
        options = {"headers": {"Accept-Language": language}}
        if request.address.startswith(PREFIX):
            options["headers"] |= self.authorization
            options["content_type"] = "application/json"
        elif request.interface == Interface.CLICK:
            options["headers"]["HX-Request"] = "true"
        if request.method == "GET":
            return self.client.get(request.address, headers=options["headers"])
        return getattr(self.client, request.method.lower())(request.address, request.body or {}, **options)

    def check(self, request, response):
        self.client.cookies.pop("messages", None)
        # A form that comes back has been refused, and the admin's only row of a kind has no list of its own.
        # A reply's address leads to its place on a page.
        redirects = request.interface == Interface.FORM or request.name in ("accesspolicy", "link to a reply")
        if response.status_code not in ([302] if redirects else [200, 201, 204]):
            raise SystemExit(f"{request.method} {request.address} answered {response.status_code}.")
        if request.interface == Interface.CLICK and list(response.json()["regions"]) != PANELS:
            raise SystemExit(f"A star click at {request.address} did not bring both panels.")


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Stopwatch:
    def __init__(self, clock):
        self.clock = clock
        self.times = defaultdict(list)  # in ms, by interface, name and viewer

    def run(self, browser, viewer, request, language):
        times = self.times[request.interface, request.name, viewer]
        if not request.is_marking and sum(times[1:]) > PATIENCE:
            return
        with rolled_back() if request.is_rolled_back else nullcontext():
            start = self.clock()
            response = browser.send(request, language)
            times.append(1000 * (self.clock() - start))
        browser.check(request, response)

    def of(self, interface, name=None, viewer=None):
        wanted = interface, name, viewer
        chosen = (key for key in self.times if all(one in (part, None) for one, part in zip(wanted, key, strict=True)))
        return [time for key in chosen for time in self.times[key]]


def measure(clock, rounds, only=""):
    site = PageMap()
    keen, devoted, operator = (Member.objects.get(username=name) for name in ("keen", "devoted", "operator"))
    viewers = dict(zip(VIEWERS, [[None], site.typical, [keen], [devoted], [operator]], strict=True))
    browsers = {member: Browser(member) for members in viewers.values() for member in members}
    print(f"{Mark.objects.count():,} marks, {Film.objects.count():,} films, {Member.objects.count():,} members")
    print(f"Typical members have {', '.join(str(member.marks.count()) for member in site.typical)} marks.")
    print(f"The most that one has is {devoted.marks.count():,}.")
    print(f"They and one in {ONE_CHANGED_IN} of the others have changed a mark since the precompute.")
    record(dict.fromkeys(Member.objects.order_by("pk").values_list("pk", flat=True)[::ONE_CHANGED_IN], Entry(1, 1)))

    def visit(turns, kinds):
        watch = Stopwatch(clock)
        for turn in turns:
            for kind in kinds:
                member = viewers[kind][turn % len(viewers[kind])]
                for request in site.admin_requests(turn) if member == operator else site.requests(member, turn):
                    if request.is_marking or re.search(only, f"{request.interface}: {request.name}"):
                        watch.run(browsers[member], kind, request, settings.LANGUAGES[turn % 2][0])
        return watch

    warm_up()
    with threadpool_limits(1):
        visit([rounds, rounds + 1], ["visitor", "typical", "operator"])  # A process reads each template once.
        return visit(range(rounds), VIEWERS)


def report(watch, *, in_full):
    def line(label, interface, name=None):
        print(f"{label:30}" + "".join(cell(watch.of(interface, name, viewer)) for viewer in [None, *VIEWERS]))

    print(f"\n{'ms: median / 95%':30}" + "".join(f"{viewer:>15}" for viewer in ["all", *VIEWERS]))
    for interface in Interface:
        line(interface, interface)
        for name in dict.fromkeys(name for one, name, _ in watch.times if one == interface and in_full):
            line(f"  {name}", interface, name)
    print("\nThe slowest, in ms: median / worst")
    medians = {key: np.median(times) for key, times in watch.times.items()}
    for interface, name, viewer in sorted(medians, key=medians.get, reverse=True)[:SLOWEST_SHOWN]:
        times = watch.times[interface, name, viewer]
        print(f"{np.median(times):8.0f} /{max(times):5.0f}  {interface}: {name} ({viewer})")
    print()
    for interface, target in TARGETS.items():
        if times := watch.of(interface):
            verdict = "met" if np.percentile(times, 95) < target else "MISSED"
            print(f"95% of {len(times):,} {interface} under {target} ms: {verdict}")
    for reason, names in SKIPPED.items():
        print(f"Skipped ({reason}): {' '.join(names.split())}")


def cell(times):
    return "{:8.0f} /{:5.0f}".format(*np.percentile(times, [50, 95])) if times else " " * 15
