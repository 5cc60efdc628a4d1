from django.db import models
from django.utils.translation import gettext_lazy as _

from moviesite.imports.readers.cells import DateOrder
from recommender.jobs import Job


class Upload(Job):
    """A data file given in the admin. The file is deleted once it has been imported."""

    file = models.FileField(
        _("file"),
        max_length=255,
        help_text=_("A MovieLens or MovieTweetings zip, or a table (CSV or xlsx) of films or of members' marks."),
    )
    name = models.CharField(_("file"), max_length=255, editable=False)
    as_members = models.BooleanField(
        _("make the raters members"),
        default=False,
        help_text=_("For a zip. Otherwise its ratings become reference ratings, which only train the recommender."),
    )
    scale = models.PositiveSmallIntegerField(
        _("ratings are out of"),
        null=True,
        blank=True,
        choices=[(5, "5"), (10, "10")],
        help_text=_("For a table whose header does not say."),
    )
    dates = models.CharField(
        _("3/4/2024 means"),
        max_length=3,
        blank=True,
        choices=[(DateOrder.DAY_FIRST.value, _("3 April")), (DateOrder.MONTH_FIRST.value, _("March 4"))],
        help_text=_("For a table whose dates read both ways."),
    )
    language = models.CharField(max_length=10, editable=False)
    result = models.JSONField(null=True, editable=False)

    class Meta:
        verbose_name = _("data file")
        verbose_name_plural = _("data files")

    def __str__(self) -> str:
        return self.name
