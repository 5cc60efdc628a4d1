from ninja import Router
from pydantic import BaseModel

from moviesite.api.access import TokenRequest
from moviesite.api.errors import replies
from moviesite.api.shapes import MemberBrief

router = Router(tags=["me"])


class TokenInUse(BaseModel):
    name: str
    read_only: bool


class Me(MemberBrief):
    private_by_default: bool
    token: TokenInUse


@router.get("/me", response=replies(Me), operation_id="who_am_i", summary="The token's member")
def who_am_i(request: TokenRequest) -> Me:
    return Me(
        **dict(MemberBrief.of(request, request.user)),
        private_by_default=request.user.private_by_default,
        token=TokenInUse(name=request.auth.name, read_only=request.auth.read_only),
    )
