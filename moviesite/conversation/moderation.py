"""Reports of replies. They wait in the same queue as all others."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Q

from moviesite.conversation.models import Reply
from moviesite.ratings.models import Report
from moviesite.ratings.moderation import file_report, settle


@transaction.atomic
def report_reply(report: Report, reply: Reply) -> None:
    """The report copies only the reply, so it tells an admin nothing of a subject that becomes private."""
    report.subject, report.text = Report.Subject.REPLY, reply.text
    filed = file_report(report)
    filed.replies.add(*Reply.objects.filter(pk=reply.pk))


def carry_out(report_ids: Collection[int], state: Report.State) -> int:
    """Remove or fold the replies of these reports. Returns how many more reports that settles."""
    replies = Reply.objects.filter(
        pk__in=list(Reply.objects.filter(reports__in=report_ids).values_list("pk", flat=True))
    )
    others = Q(pk__in=list(Report.objects.filter(replies__in=replies).values_list("pk", flat=True)))
    if state == Report.State.REMOVED:
        replies.delete()
        return settle(others, state)
    replies.update(spoiler=True)
    return settle(others & (Q(pk__in=report_ids) | Q(reason=Report.Reason.SPOILER)), state)
