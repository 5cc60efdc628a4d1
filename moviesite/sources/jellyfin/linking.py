"""A member proves by Quick Connect which Jellyfin account is theirs. The site's key plays no part in that."""

from django.db import transaction

from moviesite.sources.jellyfin.client import JellyfinError, connect
from moviesite.sources.jellyfin.models import Link, LinkRequest, Problem, Server
from moviesite.sources.jellyfin.replies import User

PASSING_PROBLEMS = (Problem.UNREACHABLE, Problem.SLOW, Problem.DOWN)


def advance(request: LinkRequest, server: Server) -> None:
    """Gets a code, or asks whether it has been entered. The request goes once the account is linked."""
    # The member may cancel while Jellyfin answers, so nothing here saves the whole row.
    row = LinkRequest.objects.filter(pk=request.pk)
    try:
        if request.is_expired:
            raise JellyfinError(Problem.EXPIRED)
        with connect(server.url, device=request.member.username) as jellyfin:
            if not request.secret:
                started = jellyfin.new_code()
                row.update(code=started.code, secret=started.secret)
            elif jellyfin.is_code_entered(request.secret):
                link(request, *jellyfin.who_entered(request.secret))
    except JellyfinError as error:
        if not (request.secret and error.problem in PASSING_PROBLEMS):
            row.update(code="", secret="", problem=error.problem)


@transaction.atomic
def link(request: LinkRequest, server_id: str, user: User) -> None:
    if Link.objects.filter(server_id=server_id, user_id=user.id).exists():
        raise JellyfinError(Problem.TAKEN)
    if LinkRequest.objects.filter(pk=request.pk).delete()[0]:
        Link.objects.create(
            member=request.member,
            server_id=server_id,
            user_id=user.id,
            name=user.name or "",
            time_zone=request.time_zone,
            wants_history=request.wants_history,
        )
