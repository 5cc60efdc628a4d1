"""Loading reference ratings, precomputes and star clicks, at 1, 10 and 25 million generated ratings.

python -m benchmarks.scale DIR [--millions 1 10 25] [--cluster 1 2]

The sites are kept in DIR for the next run, and take about 10 GB.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.generated_site import NEW_MARKS, GeneratedSite, time_star_clicks

# Members and films, as in the MovieLens sets of these sizes.
SHAPES = {1: (6_040, 3_700), 10: (70_000, 10_700), 25: (160_000, 60_000)}


def time_one_machine(site):
    print(f"  Loading them as reference ratings: {site.import_data('reference')}")
    print(f"  The first precompute: {site.first_precompute()}")
    print(f"  The next, after {NEW_MARKS:,} new marks: {site.next_precompute()}")
    print(f"  A star click with both panels: {site.call(time_star_clicks)}", flush=True)


def time_clusters(site, worker_counts):
    import psutil

    from benchmarks.loopback import LoopbackCluster

    def bytes_sent():
        return psutil.net_io_counters(pernic=True)["lo"].bytes_sent

    print(f"  Without a cluster: {site.next_precompute()}", flush=True)
    for workers in worker_counts:
        with LoopbackCluster(workers, site.bench.environment) as cluster:
            processes = [psutil.Process(process.pid) for process in (cluster.scheduler, *cluster.workers)]
            site.add_marks()
            before = bytes_sent()
            cost = site.command("precompute_recommendations", "--scheduler", cluster.address)
            seconds = ", ".join(f"{sum(process.cpu_times()[:2]):.1f}" for process in processes)
            print(f"  {workers} workers of one thread: {cost}; {(bytes_sent() - before) / 1e9:.2f} GB moved")
            print(f"    CPU seconds of the scheduler and each worker: {seconds}")
            print("    Seconds by task:", ", ".join(f"{name} {spent:.1f}" for name, spent in cluster.seconds_by_task()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--millions", type=int, nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument(
        "--cluster", type=int, nargs="+", metavar="N", help="time clusters of so many Dask workers instead"
    )
    args = parser.parse_args()
    for millions in args.millions:
        members, films = SHAPES[millions]
        print(f"{millions} million ratings, {members:,} members, {films:,} films", flush=True)
        site = GeneratedSite(args.folder.resolve() / f"{millions}m", sys.executable, members, films, millions * 10**6)
        time_clusters(site, args.cluster) if args.cluster else time_one_machine(site)


if __name__ == "__main__":
    main()
