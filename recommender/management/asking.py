"""What `recommend` and `predict` share."""

import math
from argparse import ArgumentParser
from collections.abc import Iterable

from moviesite.core.commands import SiteCommand, whole_number
from recommender.engine.classic import NEIGHBOURS, Method
from recommender.services.marks import ABSENT, positions
from recommender.services.methods import AUTO, AnyMethod, method_named
from recommender.services.pools import default_workers
from recommender.services.trained import current_model
from recommender.services.training import precompute

MEMBERS_PER_BATCH = 1000


class AskingCommand(SiteCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--method", choices=[AUTO, *(method.value for method in Method)], default=AUTO)
        parser.add_argument(
            "--neighbours", type=whole_number(1, 10**6), default=NEIGHBOURS, help="for the cosine method (default: 3)"
        )

    def open_method(self, name: str, neighbours: int) -> AnyMethod:
        return method_named(
            name, current_model(), neighbours=neighbours, workers=default_workers(), work_limit=math.inf
        )

    def ensure_model(self, film_ids: Iterable[int] = ()) -> None:
        """Train now, if there is no model or it does not know these films."""
        trained = current_model()
        if trained is None or (positions(trained.film_ids, list(film_ids)) == ABSENT).any():
            self.note("Training a model first.")
            with self.progress() as report:
                precompute(report=report)
