from argparse import ArgumentParser
from dataclasses import astuple
from typing import Any

from moviesite.core.commands import SiteCommand
from moviesite.files.output import FORMATS, write_rows
from recommender.models import Evaluation
from recommender.services.evaluation import evaluate_site, replay_scores, replay_summary, stored_scores

COLUMNS = ["method", "ndcg", "standard_error", "rmse", "coverage"]


class Command(SiteCommand):
    help = "Print each method's accuracy on this site, beside plain popularity and what members liked lately."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="table")

    def handle(self, **options: Any) -> None:
        job = Evaluation.objects.create(state=Evaluation.State.RUNNING)
        with self.progress() as report:
            evaluate_site(job, report)
        self.note("Held out {held_out:,} ratings of {members:,} members.".format_map(job.result or {}))
        self.note("Higher nDCG@10 is better. RMSE is in stars, over the share of ratings under `coverage`.")
        self.note(replay_summary(job))
        rows = (astuple(figures) for _name, figures in stored_scores(job) + replay_scores(job))
        write_rows(self.stdout, COLUMNS, rows, options["format"])
