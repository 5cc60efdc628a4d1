from collections.abc import Callable
from functools import wraps

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from moviesite.accounts.requests import MemberRequest

View = Callable[[MemberRequest], HttpResponse]


def superuser_required(view: View) -> View:
    """A visitor is asked to sign in, and any other member is refused."""

    @login_required
    @wraps(view)
    def guarded(request: MemberRequest) -> HttpResponse:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request)

    return guarded
