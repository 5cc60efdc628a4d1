"""Whether home, /health and another member's ratings answer while the heaviest member makes twelve slow requests.

python -m benchmarks.stalls DIR [--only TEXT]

DIR is a site that `benchmarks.pages --heaviest --keep DIR` built. A copy of it runs under `serve`.
"""

import argparse
import io
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.crowd import Browser
from benchmarks.live_site import expect, new_site

AT_ONCE = 12
SECONDS_OF_A_STALL = 5
PASSWORD = "a long enough password"


def largest_picture():
    from PIL import Image

    from moviesite.files.pictures import MOST_MEGAPIXELS

    file, side = io.BytesIO(), int((MOST_MEGAPIXELS * 1_000_000) ** 0.5)
    Image.new("RGBA", (side, side), "teal").save(file, "PNG", compress_level=1)
    head = b'--cut\r\nContent-Disposition: form-data; name="picture"; filename="me.png"\r\n\r\n'
    return head + file.getvalue() + b"\r\n--cut--\r\n"


def slow_requests(member):
    """Each takes a browser, and returns a status. The account goes last."""
    from moviesite.ratings.years.review import year_to_review

    def get(path):
        return lambda browser: browser.request(path)[0]

    page, picture = member.get_absolute_url(), largest_picture()
    multipart = "multipart/form-data; boundary=cut"
    return {
        "export": get("/settings/export/?format=json"),
        "the member's year": get(f"{page}year/{year_to_review()}/"),
        "the club's year": get(f"/year/{year_to_review()}/"),
        "watched films": get(f"{page}watched/"),
        "a page of the slowest replies": get(member.lists.earliest("pk").get_absolute_url()),
        "picture": lambda browser: browser.request("/settings/picture/", picture, Content_Type=multipart)[0],
        "deleting the account": lambda browser: browser.post("/settings/delete/", password=PASSWORD),
    }


def watch(bystander, film_id, is_over):
    """Seconds that each of their requests took."""
    probes = {
        "home": lambda: bystander.request("/")[0],
        "/health": lambda: bystander.request("/health")[0],
        "a rating": lambda: bystander.post(f"/films/{film_id}/mark/", score=1 + len(times["home"]) % 10),
    }
    times = {name: [] for name in probes}
    while not times["home"] or not is_over():
        for name, probe in probes.items():
            bystander.connection.close()  # so that every web process is tried
            began = time.perf_counter()
            expect((status := probe()) in (200, 302), f"{name} answered {status}")
            times[name].append(time.perf_counter() - began)
        time.sleep(0.2)
    return times


def show(label, seconds, times):
    cells = "".join(f"{statistics.median(each):9.2f} /{max(each):5.2f}" for each in times.values())
    print(f"{label:32}{seconds:8.1f}{cells}", flush=True)


def run(site, only):
    from django.core.management import call_command

    from moviesite.accounts.models import Member
    from moviesite.web.turns import LONGEST_WAIT
    from recommender.services.trained import current_model
    from recommender.services.training import precompute

    call_command("migrate", verbosity=0)
    if current_model() is None:
        precompute()
    heaviest, other = (Member.objects.get(username=name) for name in ("devoted", "member1"))
    heaviest.set_password(PASSWORD)
    heaviest.save(update_fields=["password"])
    film_id, requests = other.marks.earliest("pk").film_id, slow_requests(heaviest)
    site.start()
    bystander, browsers = Browser(site, other), [Browser(site, heaviest) for _ in range(AT_ONCE)]
    for browser in browsers:
        browser.connection.timeout = 300
    for _round in range(2):  # The first reads the templates.
        quiet_until = time.monotonic() + 2
        quiet = watch(bystander, film_id, lambda until=quiet_until: time.monotonic() > until)
    print(f"{'Seconds: median / worst':32}{'all 12':>8}" + "".join(f"{name:>16}" for name in quiet))
    show("nothing", 0, quiet)
    worst = 0
    for label, send in requests.items():
        if only in label:
            began = time.perf_counter()
            with ThreadPoolExecutor(AT_ONCE) as threads:
                sent = [threads.submit(send, browser) for browser in browsers]
                times = watch(bystander, film_id, lambda sent=sent: all(one.done() for one in sent))
            statuses = [one.result() for one in sent]
            show(label, took := time.perf_counter() - began, times)
            if refused := statuses.count(429):
                print(f"  {refused} got no turn in time, and were told to try again.")
            expect(
                set(statuses) <= ({200, 302, 429} if took > LONGEST_WAIT else {200, 302}),
                f"{label} answered {statuses}",
            )
            worst = max(worst, *map(max, times.values()))
    expect(not site.complaints(), "The server logged errors")
    expect(worst < SECONDS_OF_A_STALL, f"Another member waited {worst:.1f} s")


@contextmanager
def copied_from(source, folder):
    shutil.copytree(source, folder, dirs_exist_ok=True)
    yield


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", type=Path, metavar="DIR")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the rows whose names contain this")
    options = parser.parse_args()
    if not (options.site / "site.sqlite3").exists():
        parser.error(f"{options.site} holds no site.sqlite3.")
    with new_site(partial(copied_from, options.site)) as site:
        run(site, options.only)


if __name__ == "__main__":
    main()
