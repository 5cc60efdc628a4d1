"""A member's part in the club's screenings."""

from typing import Any

from moviesite.accounts.models import Member
from moviesite.screenings.models import Screening

HOSTS_FIELDS = ["description", "place", "link", "limit"]


def screening_records(member: Member) -> list[dict[str, Any]]:
    """Those that they hosted, answered or voted in, oldest first."""
    answers = {one.screening_id: one for one in member.attendances.all()}
    nominations = list(member.nominations.filter(film__listed=True).select_related("film"))
    approvals = member.approvals.filter(nomination__film__listed=True).select_related("nomination__film")
    approved = [approval.nomination for approval in approvals.order_by("pk")]
    joined = {*answers, *(nomination.screening_id for nomination in (*nominations, *approved))}
    screenings = Screening.objects.visible_to(member).filter(pk__in=joined) | member.screenings.all()
    records = []
    for screening in screenings.select_related("film").order_by("starts", "pk"):
        answer, is_host = answers.get(screening.pk), screening.host_id == member.pk
        record = {
            "name": screening.name,
            "film": screening.film_title or None,
            "starts": screening.local_start.isoformat(timespec="seconds"),
            "zone": screening.zone,
            "cancelled": screening.cancelled,
            "hosted": is_host,
            "answer": answer and answer.answer,
            "predicted_rating": answer and answer.predicted_score and answer.predicted_score / 2,
            "nominated": [str(one.film) for one in nominations if one.screening_id == screening.pk],
            "approved": [str(one.film) for one in approved if one.screening_id == screening.pk],
        }
        records.append(record | {name: getattr(screening, name) for name in HOSTS_FIELDS if is_host})
    return records
