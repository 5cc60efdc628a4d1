"""Members rate and browse at once under `serve`: first alone, then while a precompute and a large import run.

Each sends their next request as soon as the last is answered. Any error or lost rating fails the run.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.crowd import RATING, Crowd
from benchmarks.live_site import MOVIESITE, expect, new_site

RATINGS_PER_RATER = 165


def measure(label, site, crowd, seconds):
    server_cpu, cpu, began = site.cpu_seconds(), time.process_time(), time.monotonic()
    with crowd.busy() as answers:
        time.sleep(seconds)
    elapsed, cpu = time.monotonic() - began, time.process_time() - cpu
    waits = np.array([answer.ended - answer.began for answer in answers]) * 1000
    server_ms = (site.cpu_seconds() - server_cpu) / len(answers) * 1000
    is_rating = np.array([answer.kind == RATING for answer in answers])
    errors = Counter((answer.kind, answer.status) for answer in answers if answer.status != 200)
    print(
        f"{label}: {len(answers) / elapsed:.0f} requests a second, {errors.total()} errors in {len(answers):,}\n"
        f"  median {np.median(waits):.0f} ms, 95th percentile {np.percentile(waits, 95):.0f} ms "
        f"(ratings {np.percentile(waits[is_rating], 95):.0f} ms), slowest {waits.max():.0f} ms\n"
        f"  {server_ms:.1f} ms of the server's CPU for each; the generator used {cpu / elapsed:.0%} of a core",
        flush=True,
    )
    expect(not errors, f"Errors, by request and status: {dict(errors)}")


def compare_with(other, options):
    """Runs each checkout's own benchmark in turn, so that both meet the machine in the same state."""
    sizes = [f"--{name}={getattr(options, name)}" for name in ("members", "seconds", "films", "ratings")]
    pythons = {
        other.resolve(): other.resolve() / ".venv/bin/python",
        Path(__file__).resolve().parents[1]: sys.executable,
    }
    if len(pythons) < 2 or not all(Path(python).exists() for python in pythons.values()):
        sys.exit("--against needs another checkout, with a .venv of its own.")
    rates = {checkout: [] for checkout in pythons}
    for _ in range(options.rounds):
        for checkout, python in pythons.items():
            command = [python, "-m", "benchmarks.load", "--only=quiet", *sizes]
            environment = os.environ | {"PYTHONPATH": str(checkout)}
            result = subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.PIPE, text=True)
            print(checkout, result.stdout, sep="\n", flush=True)
            if result.returncode:
                sys.exit(f"The benchmark failed in {checkout}.")
            rates[checkout].append(int(re.search(r"(\d+) requests a second", result.stdout)[1]))
    theirs, ours = map(np.median, rates.values())
    print(f"{ours:.0f} requests a second against {theirs:.0f}: {ours / theirs:.2f} times the rate")


def keep_running(arguments, until):
    """Starts the command again each time it ends, and returns how long each run took."""
    runs = []
    while (began := time.monotonic()) < until:
        result = subprocess.run([*MOVIESITE, *arguments], capture_output=True, text=True)
        expect(result.returncode == 0, f"`{arguments[0]}` failed:\n{result.stderr}")
        runs.append(f"{time.monotonic() - began:.0f} s")
    return f"  `{arguments[0]}` ran throughout: {', '.join(runs)}"


def run(site, options):
    from django.db import connection

    members = site.fill(max(options.members, options.ratings // RATINGS_PER_RATER), options.films, options.ratings)
    large = site.data_set("large", options.imported // RATINGS_PER_RATER, options.films, options.imported, seed=1)
    site.start()
    crowd = Crowd(site, members[: options.members])
    print(f"{connection.display_name}: {options.members} members, {options.films:,} films, {options.ratings:,} marks")
    if options.only != "busy":
        measure("Nothing else running", site, crowd, options.seconds)
    if options.only != "quiet":
        until = time.monotonic() + options.seconds
        commands = ["precompute_recommendations"], ["import_data", str(large), "--as-members"]
        with ThreadPoolExecutor() as pool:
            jobs = [pool.submit(keep_running, command, until) for command in commands]
            measure(f"With a precompute and an import of {options.imported:,} marks", site, crowd, options.seconds)
        print(*(job.result() for job in jobs), sep="\n")
    site.stop()
    expect(not site.complaints(), "The log has errors")
    print(crowd.check_ratings())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--members", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--films", type=int, default=5000)
    parser.add_argument("--ratings", type=int, default=100_000, help="on the site at the start")
    parser.add_argument("--imported", type=int, default=1_000_000, help="ratings in the large import")
    parser.add_argument("--only", choices=["quiet", "busy"])
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="compare the quiet rate with that one's")
    parser.add_argument("--rounds", type=int, default=3, help="of each checkout, with --against")
    options = parser.parse_args()
    if options.against:
        compare_with(options.against, options)
        return
    with new_site() as site:
        run(site, options)


if __name__ == "__main__":
    main()
