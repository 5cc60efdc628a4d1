"""How each method does on this site's own members."""

from dataclasses import asdict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop
from threadpoolctl import threadpool_limits

from moviesite.core.commands import Report
from moviesite.core.errors import InputError
from recommender.engine import evaluation
from recommender.engine.evaluation import MethodResult
from recommender.models import Evaluation
from recommender.services.pools import default_workers
from recommender.services.trained import current_model
from recommender.services.training import read_site

METHOD_NAMES = {
    "auto": gettext_lazy("Default, on a later visit"),
    "auto-just-rated": gettext_lazy("Default, just after rating"),
    "pearson": gettext_lazy("Pearson"),
    "cosine": gettext_lazy("Cosine"),
    "item": gettext_lazy("Item-based"),
    "popular": gettext_lazy("Plain popularity"),
}


def evaluate_site(job: Evaluation, report: Report | None = None) -> None:
    def begin(stage: str) -> None:
        step = (
            gettext_noop("Trying each method")
            if stage in METHOD_NAMES
            else gettext_noop("Training without the latest marks")
        )
        done = evaluation.STAGES.index(stage) / len(evaluation.STAGES)
        job.report(step, done)
        if report:
            report(step, done)

    workers = default_workers()
    with job.running(), threadpool_limits(workers):
        try:
            result = evaluation.evaluate(read_site(current_model()).training, workers=workers, progress=begin)
        except evaluation.TooLittleDataError as error:
            message = _("There is too little to evaluate: no member has %(count)d public ratings yet.")
            raise InputError(message % {"count": evaluation.FEWEST_RATINGS}) from error
        job.update(result=asdict(result))


def stored_scores(job: Evaluation) -> list[tuple[str, MethodResult]]:
    """Each method's name in the reader's language, and its figures."""
    methods = job.result["methods"] if job.result else []
    return [(str(METHOD_NAMES[figures["method"]]), MethodResult(**figures)) for figures in methods]
