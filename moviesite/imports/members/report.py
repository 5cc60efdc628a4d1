from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from moviesite.imports.models import HistoryImport, ImportedRow, Outcome

LEFT_OUT = [Outcome.AMBIGUOUS, Outcome.FAILED, Outcome.SKIPPED]


@dataclass
class HistoryReport:
    """Plain values, kept as the job's result. Lists' entries are counted apart from the rows."""

    format: str = ""
    rows: int = 0
    counts: dict[str, int] = field(default_factory=dict)  # by outcome
    films_added: int = 0
    lists: int = 0
    entries_left_out: int = 0
    notes: list[str] = field(default_factory=list)
    uncertain: list[tuple[str, str, int]] = field(default_factory=list)  # a row's title, and its film's title and id
    kept: int = 0  # marks and lists that undoing left alone

    @classmethod
    def of(cls, job: HistoryImport) -> "HistoryReport":
        return cls(**job.result or {})

    @property
    def outcomes(self) -> list[tuple[Outcome, int]]:
        return [(outcome, self.counts.get(outcome, 0)) for outcome in Outcome]

    def summary(self) -> str:
        message = _(
            "%(rows)d rows: %(added)d added, %(updated)d updated, %(unchanged)d unchanged, "
            "%(skipped)d skipped, %(ambiguous)d ambiguous, %(failed)d failed."
        )
        return message % {"rows": self.rows, **{outcome.value: count for outcome, count in self.outcomes}}

    def remarks(self) -> list[str]:
        counted = [
            (_("Films new to the site: %(count)d."), self.films_added),
            (_("Lists imported: %(count)d."), self.lists),
            (_("Films left out of lists: %(count)d."), self.entries_left_out),
        ]
        return [message % {"count": count} for message, count in counted if count] + self.notes


def recount(job: HistoryImport, **changes: Any) -> None:
    report = HistoryReport.of(job)
    changed = job.rows.filter(imported_list=None).exclude(outcome=Outcome.UNCHANGED)
    report.counts = dict(changed.values_list("outcome").annotate(Count("pk")))
    report.counts[Outcome.UNCHANGED] = report.rows - sum(report.counts.values())
    report.films_added, report.lists = job.added_films.count(), job.lists.count()
    report.entries_left_out = job.rows.filter(imported_list__isnull=False, outcome__in=LEFT_OUT).count()
    job.update(result=vars(report) | changes)


def rows_with(job: HistoryImport, outcome: str) -> QuerySet[ImportedRow]:
    return job.rows.filter(outcome=outcome).order_by("part", "line", "pk")
