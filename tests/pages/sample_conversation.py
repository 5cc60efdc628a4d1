"""The sample site's replies and notifications."""

from moviesite.conversation.models import Reply
from moviesite.conversation.moderation import report_reply
from moviesite.conversation.replies import add_reply
from moviesite.ratings.models import Report
from moviesite.screenings.signals import Kind, send_news


def add_conversation(site):
    screening = site.screenings[0]
    send_news(screening, Kind.REMINDER, [site.owner.pk])
    for subject in (site.review, site.list, screening):
        first = add_reply(site.owner, subject, f"{site.text('remark')} @{site.friend.username}")
        answer = add_reply(site.friend, subject, f"{site.text('answer')} ||{site.text('spoiler')}||", answering=first)
    report_reply(Report(reporter=site.owner, member=site.friend, reason="spoiler"), answer)


def add_secret_replies(site, subjects, secret):
    for subject in subjects:
        add_reply(site.owner, subject, f"{secret} @{site.friend.username}")


def conversation_samples(site):
    own = list(site.owner.replies.order_by("pk").values_list("pk", flat=True))
    return {"reply_id": [own[0], own[-1]], Reply: [own[0], own[-1]]}
