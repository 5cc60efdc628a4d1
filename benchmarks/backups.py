"""Back up a site that is being served and rated, restore it as another, and compare every row and file.

python -m benchmarks.backups [--marks N] [--source DATABASE_URL] [--target DATABASE_URL]

Both sites are temporary and on SQLite, unless given an empty PostgreSQL database. The members are simulated.
"""

import argparse
import hashlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx

FILMS, MARKS_EACH, POSTERS = 4000, 200, 200
RETRAINS_WITHIN = 600


def fill(marks):
    from django.test import Client

    from moviesite.accounts.models import Member
    from moviesite.catalog.models import Film
    from moviesite.catalog.posters.pictures import WIDTHS
    from moviesite.catalog.posters.storage import set_poster
    from moviesite.ratings.bulk import WATCHED, IncomingMark, store_marks

    if Member.objects.exists():
        sys.exit("The source database must be empty.")
    rng = random.Random(0)
    films = Film.objects.bulk_create(Film(title_en=f"Film {at}", title_zh=f"电影 {at}") for at in range(FILMS))
    members = Member.objects.bulk_create(Member(username=f"simulated{at}") for at in range(marks // MARKS_EACH))
    store_marks(
        IncomingMark(member.pk, film.pk, WATCHED, rng.randint(1, 10), None, rng.randrange(10**9, 17 * 10**8))
        for member in members
        for film in rng.sample(films, MARKS_EACH)
    )
    for film in films[:POSTERS]:
        set_poster(film, {width: rng.randbytes(width * 40) for width in WIDTHS})
    client = Client()
    client.force_login(Member.objects.create_user("rater"))
    return client.cookies["sessionid"].value


def checksums():
    """Read through the models, so that they owe nothing to the backup's own code."""
    from django.apps import apps
    from django.conf import settings

    found = {}
    for model in apps.get_models(include_auto_created=True):
        rows = (json.dumps(row, sort_keys=True, default=str) for row in model._base_manager.values_list().iterator())
        found[model._meta.label] = sum(int(hashlib.md5(row.encode()).hexdigest(), 16) for row in rows)
    for file in [settings.DATA_DIR / "secret_key", *settings.DATA_DIR.glob("posters/*")]:
        found[file.name] = hashlib.md5(file.read_bytes()).hexdigest()
    return found


def films_rated():
    from moviesite.ratings.models import Mark

    return list(Mark.objects.filter(member__username="rater").values_list("film", flat=True))


def wait_for_model():
    from recommender.services.trained import stored_model

    deadline = time.monotonic() + RETRAINS_WITHIN
    while not stored_model() and time.monotonic() < deadline:
        time.sleep(1)
    return stored_model() is not None


class Site:
    def __init__(self, folder, database_url):
        own = {"MOVIESITE_DATA_DIR": str(folder), "DATABASE_URL": database_url, "MOVIESITE_WIKIDATA_URL": ""}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MOVIESITE_")}
        self.environment = inherited | own | {"MOVIESITE_WRITES_PER_MINUTE": "100000"}

    def start(self, *arguments):
        command = [sys.executable, "-m", "moviesite", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)

    def run(self, *arguments, label=""):
        began, process = time.perf_counter(), self.start(*arguments)
        output = process.stdout.read()
        _pid, status, used = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"`{arguments[0]}` failed.")
        if label:
            wall, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
            print(f"{label:24}{wall:6.1f} s, CPU {cpu:.1f} s, {used.ru_maxrss >> 10} MiB", flush=True)
        return output

    def call(self, expression):
        program = f"import json; from benchmarks import backups; print(json.dumps(backups.{expression}))"
        return json.loads(self.run("shell", "-v0", "-c", program))

    @contextmanager
    def served(self, session):
        with self.start("serve", "--port", 0) as server:
            try:
                address = re.search(r"http://\S+", server.stdout.readline())[0]
                cookies, headers = {"sessionid": session, "csrftoken": "a" * 32}, {"X-CSRFToken": "a" * 32}
                with httpx.Client(base_url=address, cookies=cookies, headers=headers, timeout=60, trust_env=False) as c:
                    yield c
            finally:
                server.terminate()


def rate(client, film_id):
    """The seconds that it took."""
    data = {"action": "rate", "score": 8}
    reply = client.post(f"films/{film_id}/mark/", data=data, headers={"HX-Request": "true"}).raise_for_status()
    return reply.elapsed.total_seconds()


def back_up_while_rating(site, client, file):
    """Returns the films that were rated before it began."""
    waits, done = [rate(client, 1)], threading.Event()

    def keep_rating():
        while not done.wait(0.05):
            waits.append(rate(client, len(waits) % FILMS + 1))

    with ThreadPoolExecutor(1) as pool:
        rating = pool.submit(keep_rating)
        time.sleep(1)
        before = len(waits)
        try:
            site.run("backup", file, label="Backup while serving")
        finally:
            done.set()
        rating.result()
    print(f"{len(waits) - before} ratings meanwhile, the slowest in {max(waits[before:]):.2f} s", flush=True)
    return set(range(1, before + 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--marks", type=int, default=1_000_000)
    parser.add_argument("--source", default="")
    parser.add_argument("--target", default="")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source, target = Site(Path(folder, "source"), options.source), Site(Path(folder, "target"), options.target)
        live, still = Path(folder, "live.zip"), Path(folder, "still.zip")
        source.run("migrate")
        session = source.call(f"fill({options.marks})")
        with source.served(session) as client:
            rated = back_up_while_rating(source, client, live)
        target.run("restore", live, label="Restore")
        assert rated <= set(target.call("films_rated()")), "An acknowledged rating is missing."

        # A site that is running has no one state to compare with.
        source.run("backup", still, label="Backup while stopped")
        target.run("restore", still, "--force", label="Restore over a site")
        expected = source.call("checksums()")
        assert target.call("checksums()") == expected, "The restored site differs."
        print(f"All {len(expected):,} tables and files are equal", flush=True)

        with target.served(session) as client:
            rate(client, FILMS)
            assert target.call("wait_for_model()"), "The restored site did not retrain."
        print("The restored site kept its member signed in, took a rating and retrained")


if __name__ == "__main__":
    main()
