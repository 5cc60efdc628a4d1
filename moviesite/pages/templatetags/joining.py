from django import template
from django.conf import settings
from django.template import RequestContext

from moviesite.accounts import invitations
from moviesite.accounts.access import policy_for

register = template.Library()


@register.simple_tag(takes_context=True)
def members_may_invite(context: RequestContext) -> bool:
    return invitations.members_may_invite(policy_for(context.request))


@register.simple_tag
def provider_name() -> str:
    """Empty on a site without OpenID Connect."""
    return settings.OIDC.name if settings.OIDC else ""
