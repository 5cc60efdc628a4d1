"""Train the model, and store both panels for every member."""

import logging
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_noop

from moviesite.accounts.models import Member
from moviesite.core import locks
from moviesite.core.commands import Report
from moviesite.core.errors import InputError
from moviesite.core.outages import describe_outage
from moviesite.db.bulk import integer_columns
from moviesite.ratings.models import Mark
from recommender.engine import storage
from recommender.engine.compiling import compiling_meanwhile
from recommender.engine.data import Marks, TrainingSet
from recommender.engine.model import Model, train
from recommender.engine.panels import choose_panels
from recommender.engine.pools import Pool
from recommender.models import Precompute, ReferenceSet
from recommender.services.changes import ChangeCounts, Snapshot
from recommender.services.facts import read_facts
from recommender.services.marks import (
    ABSENT,
    Ids,
    in_columns,
    positions,
    read_marks,
    replace_rows,
    without_held_ratings,
)
from recommender.services.pools import open_pool
from recommender.services.reference import read_reference_set
from recommender.services.trained import FORMAT_VERSION, Panels, Trained, models_folder, stored_model
from recommender.services.warmup import warm_up_model

logger = logging.getLogger(__name__)

# More than a panel shows, so that hiding a film or following someone needs no new ranking.
STORED_PER_PANEL = 24
RUNS_REMEMBERED = 50
STEPS = {
    "read": (gettext_noop("Reading marks"), 0.0),
    "stars": (gettext_noop("Learning to predict stars"), 0.1),
    "films": (gettext_noop("Learning to rank films"), 0.4),
    "people": (gettext_noop("Learning tastes"), 0.7),
    "panels": (gettext_noop("Choosing films and people for every member"), 0.75),
    "save": (gettext_noop("Saving the model"), 0.95),
}


@dataclass(frozen=True)
class SiteData:
    training: TrainingSet
    snapshot: Snapshot
    film_ids: Ids
    people_ids: Ids
    reference_ids: Ids
    member_ids: Ids  # everyone who gets panels
    changes: Ids  # their change counts


def read_site(earlier: Trained | None) -> SiteData:
    # Counts before marks, so that a mark made meanwhile leaves its member's panels out of date.
    members = Member.objects.filter(is_active=True).order_by("pk")
    member_ids, changes = integer_columns(members.values_list("pk", Coalesce("change_counter__changes", 0))).copy()
    snapshot = Snapshot.take(ChangeCounts.read(), earlier.snapshot if earlier else None)
    references = list(ReferenceSet.objects.order_by("pk"))
    film_ids, facts = read_facts()
    counted = without_held_ratings(snapshot.marks, snapshot.counts.member_ids)
    marks = in_columns(Marks.stack(counted, *map(read_reference_set, references)), film_ids)
    has_marks = marks.lengths > 0
    people_ids = snapshot.counts.member_ids[has_marks[: len(snapshot.marks)]]
    marks = marks if has_marks.all() else marks.take(np.flatnonzero(has_marks))
    training = TrainingSet(marks, len(people_ids), facts, int(time.time()))
    reference_ids = np.array([one.pk for one in references], np.int64)
    return SiteData(training, snapshot, film_ids, people_ids, reference_ids, member_ids, changes)


def precompute(
    job: Precompute | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    report: Report | None = None,
) -> Precompute:
    """Only one runs at a time. The model in use goes on serving until the new one is whole."""
    with locks.lock("precompute"):
        job = job or Precompute.objects.create(state=Precompute.State.RUNNING)
        # Whoever holds the lock is the only one running; any other row that says so was killed.
        abandoned = Precompute.objects.filter(state=Precompute.State.RUNNING).exclude(pk=job.pk)
        abandoned.update(state=Precompute.State.FAILED, error=gettext_noop("Interrupted"), finished=timezone.now())

        def begin(step: str) -> None:
            job.report(*STEPS[step])
            if report:
                report(*STEPS[step])

        def attempt(previous: Model | None) -> Trained:
            with open_pool(workers, scheduler) as pool:
                return build(site, previous, pool, begin)

        with job.running():
            begin("read")
            with compiling_meanwhile():
                earlier = stored_model()
                site = read_site(earlier)
            previous = starting_point(earlier, site)
            try:
                trained = attempt(previous)
            except Exception as error:
                if previous is None or isinstance(error, InputError):  # such as a cluster that is out of reach
                    raise
                # Otherwise a model that cannot be continued would stay in use, and fail every later run too.
                logger.exception("Training from the last model failed, so it starts again from nothing.")
                trained = attempt(None)
            begin("save")
            save_model(trained, job)
        forget_older_runs(job)
    return job


def starting_point(earlier: Trained | None, site: SiteData) -> Model | None:
    """The last model, unless it learned from something that has since been taken away."""
    if earlier is None or earlier.snapshot.counts.is_withdrawn_by(site.snapshot.counts):
        return None
    same_films = np.array_equal(earlier.film_ids, site.film_ids[: len(earlier.film_ids)])
    return earlier.model if same_films and np.array_equal(earlier.reference_ids, site.reference_ids) else None


def build(site: SiteData, previous: Model | None, pool: Pool, begin: Callable[[str], None]) -> Trained:
    model = train(site.training, previous=previous, pool=pool, progress=begin)
    begin("panels")
    panels = everyones_panels(model, site, pool)
    trained = Trained(
        model, site.film_ids, site.people_ids, site.reference_ids, site.snapshot, panels, site.training.now
    )
    warm_up_model(trained)
    return trained


def everyones_panels(model: Model, site: SiteData, pool: Pool) -> Panels:
    member_ids = site.member_ids
    # A member's own panels use their private marks too, which the snapshot lacks.
    rows = positions(site.snapshot.counts.member_ids, member_ids)
    with_private_marks = Mark.objects.filter(private=True).values_list("member").distinct()
    rows[np.isin(member_ids, integer_columns(with_private_marks)[0])] = ABSENT
    whole = read_marks(Mark.objects.all(), member_ids[rows == ABSENT])
    histories = in_columns(replace_rows(site.snapshot.marks, rows, whole), site.film_ids)
    own_rows = positions(site.people_ids, member_ids)
    films, people = choose_panels(model, histories, own_rows, limit=STORED_PER_PANEL, pool=pool)
    return Panels(member_ids, site.changes, films, people)


def save_model(trained: Trained, job: Precompute) -> None:
    folder = models_folder() / job.key.hex
    shutil.rmtree(folder, ignore_errors=True)
    try:
        storage.save(trained, folder, version=FORMAT_VERSION)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise InputError(
            f"The model could not be saved in {folder.parent}. {describe_outage(error) or error}"
        ) from error
    job.update(
        members=len(trained.panels.member_ids),
        films=len(trained.film_ids),
        marks=len(trained.snapshot.marks.films),
        reference_ratings=sum(ReferenceSet.objects.values_list("ratings", flat=True)),
    )


def forget_older_runs(job: Precompute) -> None:
    """A process that has an older model mapped can go on reading it after its files are gone."""
    for folder in models_folder().iterdir():
        if folder.name != job.key.hex:
            shutil.rmtree(folder, ignore_errors=True)
    Precompute.objects.filter(pk__lte=job.pk - RUNS_REMEMBERED).exclude(state__in=Precompute.UNFINISHED).delete()
