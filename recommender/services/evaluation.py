"""How each method does on this site's own members."""

from dataclasses import asdict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop
from threadpoolctl import threadpool_limits

from moviesite.core.commands import Report
from moviesite.core.errors import InputError
from recommender.engine import evaluation
from recommender.engine.evaluation import MethodResult
from recommender.engine.evaluation.replay import FEWEST_MARKS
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
STEPS = {
    **dict.fromkeys(["stars", "films"], gettext_noop("Training without the latest marks")),
    "replay": gettext_noop("Replaying the site's past"),
}
LISTS_FOR_A_VERDICT = 20
CLEAR_LEAD = 2  # standard errors


def evaluate_site(job: Evaluation, report: Report | None = None) -> None:
    def begin(stage: str) -> None:
        step = STEPS.get(stage, gettext_noop("Trying each method"))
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


def replay_scores(job: Evaluation) -> list[tuple[str, MethodResult]]:
    """As `stored_scores`. Empty if there was no past to replay."""
    replay = (job.result or {}).get("replay")
    names = {"default": str(METHOD_NAMES["auto"]), "liked_lately": _("What members liked lately")}
    return [(name, MethodResult(**replay[key])) for key, name in names.items()] if replay else []


def replay_summary(job: Evaluation) -> str:
    """What the replay shows, in words. Empty for an evaluation that did not try one."""
    if not job.result or "replay" not in job.result:
        return ""
    if (replay := job.result["replay"]) is None:
        message = _("No past to replay yet: nobody with %(count)d marks went on to like a film that others had marked.")
        return message % {"count": FEWEST_MARKS}
    if replay["lists"] < LISTS_FOR_A_VERDICT:
        verdict = _("That is too few to tell which is better.")
    elif abs(replay["lead"]) <= CLEAR_LEAD * replay["error_of_lead"]:
        verdict = _("The default and “liked lately” differ by %(gap).3f ± %(error).3f, which may be chance.")
    elif replay["lead"] > 0:
        verdict = _("The default beats “liked lately” by %(gap).3f ± %(error).3f.")
    else:
        verdict = _("The default trails “liked lately” by %(gap).3f ± %(error).3f.")
    verdict %= {"gap": abs(replay["lead"]), "error": replay["error_of_lead"]}
    return _("Dates replayed: %(dates)d. Lists scored: %(lists)d. %(verdict)s") % {**replay, "verdict": verdict}
