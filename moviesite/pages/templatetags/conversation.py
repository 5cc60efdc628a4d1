from typing import Any

from django import template
from django.template import RequestContext

from moviesite.conversation.models import Subject
from moviesite.conversation.notifications import unread_count
from moviesite.pages.conversation import conversation_context

register = template.Library()

register.filter(unread_count)


@register.inclusion_tag("parts/conversation.html", takes_context=True)
def conversation(context: RequestContext, subject: Subject) -> dict[str, Any]:
    """The replies on a review, list or screening that the viewer may see, and the form for another."""
    request = context.request
    return conversation_context(request, subject) | {"request": request, "user": request.user}
