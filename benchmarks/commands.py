"""Wall time, CPU time and peak memory of every command, each in a process of its own, start-up included.

python -m benchmarks.commands [DIR] [--long] [--only TEXT] [--data-set PATH]

DIR is a SQLite site with marks, such as `benchmarks.pages` keeps. A copy of it is used. Without it, a site of
100,000 marks is built. Fetching from Wikidata and TMDB is not timed.
"""

# Nothing large is imported here: Linux counts this process's memory into the peak of each that it starts.
import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.live_site import KERNELS, MOVIESITE

CLASSIC = ["pearson", "cosine", "item"]
# Above this many marks, the jobs that go through all of them need --long.
SMALL_SITE = 500_000


class Bench:
    def __init__(self, folder, only):
        self.folder, self.only = folder, only
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("MOVIESITE_")}
        self.environment |= {"DATABASE_URL": "", "MOVIESITE_WIKIDATA_URL": ""}
        self.environment.setdefault("NUMBA_CACHE_DIR", str(KERNELS))
        # An installed site has its bytecode, and its output is buffered.
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
            self.environment.pop(name, None)

    def start(self, command, site="site", stdout=subprocess.DEVNULL):
        environment = self.environment | {"MOVIESITE_DATA_DIR": str(self.folder / site)}
        with (self.folder / "errors").open("w") as errors:
            return subprocess.Popen(list(map(str, command)), env=environment, stdout=stdout, stderr=errors, text=True)

    def finish(self, process):
        _pid, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"FAILED: {' '.join(process.args)}\n{(self.folder / 'errors').read_text()}")
        return usage

    def run(self, *command, site="site"):
        """Untimed. Returns its output."""
        process = self.start(command, site, subprocess.PIPE)
        with process.stdout:
            output = process.stdout.read()
        self.finish(process)
        return output

    def time(self, label, *command, site="site", needed=False):
        """One that is `needed` by later rows runs even if its own is not shown."""
        if self.only in label:
            began = time.perf_counter()
            usage = self.finish(self.start(command, site))
            show(label, time.perf_counter() - began, usage)
        elif needed:
            self.run(*command, site=site)

    def command(self, name, *arguments, about="", **options):
        self.time(f"{name} {about}".strip(), *MOVIESITE, name, *arguments, **options)

    def serve(self):
        if self.only not in (label := "serve, until its first page"):
            return
        began, process = time.perf_counter(), self.start([*MOVIESITE, "serve", "--port", 0], stdout=subprocess.PIPE)
        try:
            if address := re.match(r"Serving at \S+:(\d+)/", process.stdout.readline()):
                with closing(HTTPConnection("127.0.0.1", int(address[1]), timeout=120)) as server:
                    server.request("GET", "/")
                    if (status := server.getresponse().status) != 200:
                        sys.exit(f"FAILED: the first page has the status {status}")
            seconds = time.perf_counter() - began
        finally:
            process.terminate()
        show(label, seconds, self.finish(process))


def show(label, seconds, usage):
    mebibytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    print(f"{label:68}{seconds:8.2f}{usage.ru_utime + usage.ru_stime:8.2f}{mebibytes:8,}", flush=True)


def action(name, *arguments):
    """What has no command."""
    code = f"from benchmarks.site_actions import {name}; {name}(*{list(map(str, arguments))})"
    return [*MOVIESITE, "shell", "--no-imports", "-c", code]


def time_reading(bench, members, *, long):
    bench.command("migrate", about="with nothing to do")
    bench.command("check")
    bench.command("reference_ratings")
    bench.serve()
    for kind, name in members.items():
        for form in ("json", "csv", "letterboxd"):
            bench.command("export_data", "--member", name, "--format", form, about=f"{form}, {kind}")
        for options in ([], ["--just-rated"], ["--people"], *(["--method", method] for method in CLASSIC)):
            bench.command("recommend", name, *options, about=f"{' '.join(options) or 'films'}, {kind}")
        bench.command("recommend", name, "--people", "--method", "pearson", about=f"--people --method pearson, {kind}")
    bench.command("predict", bench.folder / "pairs.csv", about="20,000 pairs of 200 members")
    bench.command("predict", bench.folder / "pairs.csv", "--method", "pearson", about="the same, --method pearson")
    for_everyone = [[], ["--people"]]
    if long:
        for_everyone += [["--just-rated"], ["--people", "--method", "cosine"]]
    for options in for_everyone:
        bench.command("recommend", "--all", "--format", "csv", *options, about=" ".join(["--all", *options]))
    some = (bench.folder / "some").read_text().split()
    for method in CLASSIC:
        bench.command("recommend", *some, "--method", method, about=f"--method {method}, {len(some)} members")
    if long:
        bench.command("evaluate")
        bench.command("backup", bench.folder / "site.zip", needed=bench.only in "restore")
        bench.command("restore", bench.folder / "site.zip", site="restored")
        shutil.rmtree(bench.folder / "restored", ignore_errors=True)


def time_writing(bench, members, *, long):
    bench.command("createsuperuser", "--noinput", "--username", "timed-admin", "--email", "admin@example.org")
    bench.command("fetch_posters", "--purge", about="--purge")
    bench.command("import_data", bench.folder / "marks.csv", about="a table of 2,000 marks", needed=long)
    if long:
        bench.command("precompute_recommendations", about="after those")
    bench.command("import_data", bench.folder / "films.csv", about="a table of 10,000 new films")
    for number, (kind, name) in enumerate(members.items()):
        history = [bench.folder / f"history-{number}.json", "--member", f"newcomer{number}"]
        bench.command("import_data", *history, about=f"--member, the history of the {kind}", needed=True)
        bench.command("import_data", *history, about="--member, the same again")
        bench.time(f"undoing the import of the {kind}", *action("undo_first_import", f"newcomer{number}"))
        bench.time(f"deleting the account of the {kind}", *action("delete_account", name))
    bench.time("merging two typical films", *action("merge", "typical"))
    bench.time("merging the two most marked films", *action("merge", "popular"))


def time_new_sites(bench, data_set, *, as_members):
    bench.command("demo", "--no-serve", about="--no-serve", site="demo")
    bench.command("migrate", about="a new site", site="reference", needed=True)
    for site in ("zip", "members"):
        shutil.copytree(bench.folder / "reference", bench.folder / site)
    bench.command("import_data", data_set, about="a data set, as reference ratings", site="reference")
    bench.command("import_data", data_set, about="a data set, the same again", site="reference")
    if bench.only in (label := "import_data a data set, from a zip") and data_set.is_dir():
        bench.run(*action("pack", data_set, bench.folder / "set.zip"))
        bench.time(label, *MOVIESITE, "import_data", bench.folder / "set.zip", site="zip")
    for about in ("--as-members", "--as-members, the same again") if as_members else ():
        bench.command("import_data", data_set, "--as-members", about=f"a data set, {about}", site="members")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("site", type=Path, nargs="?", metavar="DIR")
    parser.add_argument(
        "--long", action="store_true", help="on a large site too: precompute, evaluate, backup, restore"
    )
    parser.add_argument("--only", default="", metavar="TEXT", help="time only the rows whose names contain this")
    parser.add_argument("--data-set", type=Path, metavar="PATH", help="instead of a million generated ratings")
    options = parser.parse_args()
    if options.site and not (options.site / "site.sqlite3").exists():
        parser.error(f"{options.site} holds no site.sqlite3.")
    with tempfile.TemporaryDirectory(prefix="moviesite-") as temporary:
        bench = Bench(Path(temporary), options.only)
        if options.site:
            shutil.copytree(options.site, bench.folder / "site")
        bench.run(*MOVIESITE, "migrate")
        if not options.site:
            bench.run(*action("fill_small_site"))
        site = json.loads(bench.run(*action("prepare", bench.folder)))
        if not options.data_set:
            bench.run(sys.executable, "-m", "benchmarks.generate", bench.folder / "set")

        print(f"{site['summary']:68}{'wall, s':>8}{'CPU, s':>8}{'MiB':>8}")
        long = options.long or site["marks"] <= SMALL_SITE
        time_reading(bench, site["members"], long=long)
        time_writing(bench, site["members"], long=long)
        time_new_sites(bench, options.data_set or bench.folder / "set", as_members=options.long or not options.data_set)


if __name__ == "__main__":
    main()
