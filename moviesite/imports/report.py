from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from moviesite.imports.rows import Problem
from moviesite.ratings.bulk import Outcome

PROBLEMS_LISTED = 200


def taken_to_be(title: str, film: str) -> str:
    return _("“%(title)s” was taken to be %(film)s.") % {"title": title, "film": film}


def listed(problems: list[Problem]) -> list[str]:
    first = sorted(problems)[:PROBLEMS_LISTED]
    return [_("Line %(line)d: %(cause)s") % {"line": line, "cause": cause} for line, cause in first]


@dataclass
class ImportReport:
    """Plain values, so that it can be kept as JSON and read out in either language."""

    films: int = 0
    films_added: int = 0
    members: int = 0
    members_added: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    untold: int = 0  # marks of members with accounts, where an outcome would show which films they marked in private
    reference_raters: int = 0
    reference_ratings: int = 0
    reference_is_new: bool = False
    ignored_columns: list[str] = field(default_factory=list)
    unread_dates: list[int] = field(default_factory=list)
    cells_left_out: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    uncertain: list[tuple[str, str]] = field(default_factory=list)  # a row's title, and its film's
    kept_apart: list[tuple[str, str]] = field(default_factory=list)  # a new film's title, and one that it resembles

    @property
    def changed_anything(self) -> bool:
        return bool(self.films_added or self.added or self.updated or self.untold or self.reference_is_new)

    def count_untold(self, outcome: Outcome) -> None:
        self.untold = outcome.added + outcome.updated + outcome.unchanged

    def lines(self) -> list[str]:
        counts = vars(self)
        lines = [_("Films: %(films)d, of which %(films_added)d new.") % counts]
        if self.members:
            lines.append(_("Members: %(members)d, of whom %(members_added)d new.") % counts)
        if self.added or self.updated or self.unchanged:
            lines.append(_("Marks: %(added)d added, %(updated)d updated, %(unchanged)d unchanged.") % counts)
        if self.untold:
            message = _(
                "Marks for members who can sign in: %(untold)d. "
                "Each was stored, unless the member's own mark is private or newer."
            )
            lines.append(message % counts)
        if self.reference_is_new:
            lines.append(
                _("Reference ratings: %(reference_ratings)d added, from %(reference_raters)d raters.") % counts
            )
        elif self.reference_ratings:
            lines.append(_("Reference ratings: these %(reference_ratings)d were already loaded.") % counts)
        return lines + self.doubts() + self.remarks()

    def doubts(self) -> list[str]:
        lines = []
        if self.uncertain:
            lines.append(_("Matches that are likely but not certain: %(count)d.") % {"count": len(self.uncertain)})
            lines += [taken_to_be(*titles) for titles in self.uncertain[:PROBLEMS_LISTED]]
        if self.kept_apart:
            lines.append(_("New films that may be duplicates: %(count)d.") % {"count": len(self.kept_apart)})
            message = _("“%(title)s” was added, but resembles %(film)s.")
            lines += [message % {"title": title, "film": film} for title, film in self.kept_apart[:PROBLEMS_LISTED]]
        return lines

    def remarks(self) -> list[str]:
        lines = []
        if self.ignored_columns:
            lines.append(_("Columns not used: %(names)s.") % {"names": ", ".join(self.ignored_columns)})
        if self.unread_dates:
            message = _("Dates that could not be read and were left out: %(count)d, the first on line %(line)d.")
            lines.append(message % {"count": len(self.unread_dates), "line": self.unread_dates[0]})
        lines += listed(self.cells_left_out)
        if self.problems:
            lines.append(_("Rows not imported: %(count)d.") % {"count": len(self.problems)})
            lines += listed(self.problems)
        return lines
