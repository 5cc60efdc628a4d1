"""While members rate and browse under `serve`, kills the server, the worker, imports, precomputes and backups.

Then come two precomputes at once, a full disk and a damaged model file. Any error or lost rating fails the run.
It needs Linux. The disk is a small tmpfs if one can be mounted, and otherwise a limit on the size of files.
"""

import argparse
import resource
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, nullcontext, suppress

from benchmarks.crowd import NO_ANSWER, RATING, Crowd
from benchmarks.kills import Kills, succeed
from benchmarks.live_site import expect, new_site, wait_until
from benchmarks.victims import Command, limit_file_size

MEMBERS, FILMS, RATINGS = 100, 500, 8000
RATERS, SECONDS_BETWEEN_REQUESTS = 4, 0.1
DISK_MEGABYTES = 256
BEGAN = time.monotonic()
FALLBACK = "Well-liked films stand in"


def report(line):
    print(f"{time.monotonic() - BEGAN:4.0f} s  {line}", flush=True)


def kill_at_random(site, crowd, kills, number):
    victims = [kills.importing, kills.precompute, kills.backup, kills.worker, kills.server]
    order = [victims[turn % len(victims)] for turn in range(number)]
    kills.random.shuffle(order)
    seconds = Counter()
    with crowd.busy(SECONDS_BETWEEN_REQUESTS) as answers:
        for time_a_whole_run in victims[:3]:
            time_a_whole_run()
        for kill in order:
            began = time.monotonic()
            wait_until(kill, f"a kill to land in the {kill.__name__}", 300)
            expect(site.health().get("model"), f"No model is served after killing the {kill.__name__}")
            seconds[kill.__name__] += time.monotonic() - began
    # A browser also finds its idle connection closed just after an outage.
    cut_off = [
        answer
        for answer in answers
        if answer.status == NO_ANSWER
        and any(answer.ended >= start and answer.began <= end + 1 for start, end in kills.outages)
    ]
    errors = Counter((answer.kind, answer.status) for answer in set(answers) - set(cut_off) if answer.status != 200)
    expect(not errors, f"Errors, by request and status: {dict(errors)}")
    expect(not any(FALLBACK in line for line in site.log), "Pages went without the last good model")
    expect(not site.complaints(), "The log has errors")
    for name, times in Counter(kill.__name__ for kill in order).items():
        report(f"  {name}: {times} kills in {seconds[name]:.0f} s")
    report(
        f"{number} kills: {len(answers):,} requests, no error; {len(cut_off)} went unanswered while the server was down"
    )
    kills.finish_imports()
    succeed("backup", kills.backup_file)
    expect(not list(site.folder.glob(".*partial")), "A killed backup left its draft")


def wait_for_precomputes():
    from recommender.models import Precompute

    wait_until(lambda: not Precompute.objects.filter(state__in=Precompute.UNFINISHED), "precomputes to finish")


def precompute_twice_at_once(site):
    from recommender.models import Precompute

    before = Precompute.objects.latest("pk").pk
    for command in [Command("precompute_recommendations") for _ in range(2)]:
        status, printed = command.finish()
        expect(status == 0, f"One of two precomputes failed:\n{printed}")
    runs = list(Precompute.objects.filter(pk__gt=before, state="done").order_by("started"))
    expect(len(runs) >= 2 and runs[0].finished <= runs[1].started, "Two precomputes did not take turns")
    expect(site.health()["model"], "No model is served after two precomputes")
    report("Two precomputes at once: they took turns, and both finished")


@contextmanager
def small_disk(folder):
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m", "tmpfs", folder]
    is_mounted = subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def disk_full(site):
    """Yields the limit on file size that commands must be given, if that is how it is done."""
    if site.data.is_mount():
        use_up_room(site)
        yield None
        (site.data / "ballast").unlink()
        return
    for pid in site.processes():
        limit_file_size(pid, 1)
    yield 1
    for pid in site.processes():
        limit_file_size(pid, resource.RLIM_INFINITY)


def use_up_room(site):
    with suppress(OSError), (site.data / "ballast").open("ab", buffering=0) as file:
        while site.data.is_mount():
            file.write(bytes(2**20))


def fill_the_disk(site, crowd):
    from django.db import connection

    wait_for_precomputes()
    rater = crowd.raters[0]
    if connection.vendor == "sqlite":
        # Else the write-ahead log has room of its own for thousands of ratings.
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with disk_full(site) as largest_file:
        statuses = Counter(rater.act(RATING) for _ in range(20))
        expect(set(statuses) <= {200, 503}, f"Ratings on a full disk were answered with {dict(statuses)}")
        expect(statuses[503] or connection.vendor != "sqlite", "The disk was not full")
        expect(rater.act("/") == rater.act("/films/{film}/") == 200, "Pages cannot be read on a full disk")
        health = site.health()
        expect(health["model"] and (largest_file or not health["disk"]), f"On a full disk, the health is {health}")
        for arguments in (["precompute_recommendations"], ["backup", site.data / "full.zip"]):
            use_up_room(site)  # What failed before has cleared up after itself.
            status, printed = Command(*arguments, largest_file=largest_file).finish()
            expect(status and "Traceback" not in printed, f"`{arguments[0]}` on a full disk:\n{printed}")
            report(f"  {arguments[0]}: {printed.splitlines()[-1]}")
    expect(rater.act(RATING) == 200, "Rating does not work again once there is room")
    succeed("precompute_recommendations")
    kind = "a file size limit" if largest_file else "tmpfs"
    report(f"Full disk ({kind}): {statuses[503]} of 20 ratings were refused with 503; pages went on; it recovered")


def damage_the_model(site, crowd):
    from recommender.services.trained import current_key

    wait_for_precomputes()
    key, rater = current_key(), crowd.raters[0]
    expect(rater.act("/for-you/") == 200, "Suggestions fail before any damage")
    largest = max((site.data / "models" / key.hex).glob("*.npy"), key=lambda file: file.stat().st_size)
    with largest.open("r+b") as file:
        file.truncate(200)
    began = time.monotonic()
    wait_until(lambda: not site.health()["model"] or current_key() != key, "the damage to be noticed", 5)
    with crowd.busy(SECONDS_BETWEEN_REQUESTS) as answers:
        wait_until(lambda: current_key() != key and site.health()["model"], "the model to be rebuilt", 180)
    expect(all(answer.status == 200 for answer in answers), "Pages failed while the model was damaged")
    report(f"Damaged model: {len(answers)} requests, no error; rebuilt unasked in {time.monotonic() - began:.0f} s")


def check_jobs():
    from moviesite.imports.models import HistoryImport
    from recommender.models import Precompute

    for model in (HistoryImport, Precompute):
        jobs = model.objects.all()
        wait_until(lambda jobs=jobs: not jobs.filter(state__in=Precompute.UNFINISHED).exists(), "jobs to finish", 180)
        expect(not jobs.filter(state="failed", error=""), "A job failed without saying why")
        endings = Counter(job.error or "finished" for job in jobs)
        report(f"{model.__name__} jobs: " + "; ".join(f"{number} {ending}" for ending, number in endings.items()))


def run(site, options):
    from django.db import connection

    members = site.fill(MEMBERS, FILMS, RATINGS)
    site.start()
    crowd, kills = Crowd(site, members[:RATERS]), Kills(site, options.seed)
    report(f"{connection.display_name}, seed {options.seed}")
    kill_at_random(site, crowd, kills, options.kills)
    precompute_twice_at_once(site)
    fill_the_disk(site, crowd)
    damage_the_model(site, crowd)
    check_jobs()
    kills.check_imports()
    site.stop()
    if connection.vendor == "sqlite":
        expect(connection.cursor().execute("PRAGMA integrity_check").fetchall() == [("ok",)], "The database is damaged")
    report(crowd.check_ratings())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-mount", action="store_true", help="use the limit on file size even if a tmpfs would do")
    options = parser.parse_args()
    with new_site(nullcontext if options.no_mount else small_disk) as site:
        run(site, options)


if __name__ == "__main__":
    main()
