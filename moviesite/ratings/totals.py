"""The site's total, which is the sum of its rows. A rating adds to a row that is free, so it never queues for one."""

import secrets

from django.db import connection

from moviesite.db.prepared import Prepared
from moviesite.ratings.models import SiteTotal

ADD_TO_A_ROW = """
    UPDATE ratings_sitetotal SET count = count + %s, points = points + %s
    WHERE id = (SELECT id FROM ratings_sitetotal LIMIT 1 {})
"""

parts = Prepared(lambda: SiteTotal.objects.values_list("count", "points", "prior"))


def site_total() -> SiteTotal:
    """For reading: it is not one of the rows."""
    if not (rows := parts.rows()):
        return SiteTotal()
    counts, points, priors = zip(*rows, strict=True)
    return SiteTotal(count=sum(counts), points=sum(points), prior=priors[0])


def add_to_total(count: int, points: int) -> None:
    """Call it in the transaction that changes the films' scores."""
    if_free = "FOR UPDATE SKIP LOCKED" if connection.features.has_select_for_update_skip_locked else ""
    with connection.cursor() as cursor:
        cursor.execute(ADD_TO_A_ROW.format(if_free), [count, points])
        if not cursor.rowcount:
            # Not the table's next id: PostgreSQL's sequence knows nothing of row 1.
            SiteTotal.objects.create(pk=secrets.randbits(62), count=count, points=points, prior=site_total().prior)


def replace_total(count: int, points: int, prior: float) -> None:
    """It needs the site's lock."""
    SiteTotal.objects.all().delete()
    SiteTotal.objects.create(pk=1, count=count, points=points, prior=prior)
