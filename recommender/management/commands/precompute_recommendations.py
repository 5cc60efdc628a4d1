from argparse import ArgumentParser
from typing import Any

from moviesite.core.commands import SiteCommand, whole_number
from recommender.services.training import precompute


class Command(SiteCommand):
    help = "Train the recommender, and store both panels for every member."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--workers",
            type=whole_number(1, 256),
            help="threads to use (default: one for each core, or one for each of a cluster's tasks)",
        )
        parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, such as tcp://host:8786")

    def handle(self, workers: int | None, scheduler: str | None, **options: Any) -> None:
        with self.progress() as report:
            job = precompute(workers=workers, scheduler=scheduler, report=report)
        self.note(
            f"Stored both panels for {job.members:,} members, from {job.marks:,} public marks and "
            f"{job.reference_ratings:,} reference ratings of {job.films:,} films, in {job.seconds:.1f} s."
        )
