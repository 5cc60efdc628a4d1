"""The parts of Jellyfin's replies that the site reads. Its OpenAPI description lets nearly any field be missing."""

from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_pascal

from moviesite.sources.jellyfin.models import LONGEST_NAME


def storable(text: str | None) -> str:
    return " ".join((text or "").replace("\0", "").split())[:LONGEST_NAME]


Text = Annotated[str | None, AfterValidator(storable)]
# Ids and tokens go into addresses and headers.
Id = Annotated[str, Field(pattern=r"^[0-9A-Za-z-]{1,64}$")]
Token = Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{1,200}$")]


class Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_pascal)


class SystemInfo(Reply):
    id: Id
    server_name: Text = ""
    version: Text = ""


class Library(Reply):
    item_id: Id | None = None
    name: Text = ""
    collection_type: str | None = None

    @property
    def may_hold_films(self) -> bool:
        return self.collection_type in ("movies", "mixed", None)


class UserData(Reply):
    played: bool = False
    playback_position_ticks: int = 0
    last_played_date: AwareDatetime | None = None


class Movie(Reply):
    id: Id
    name: Text = ""
    original_title: Text = ""
    production_year: int | None = None
    provider_ids: dict[str, str | None] | None = None
    user_data: UserData | None = None


class Page(Reply):
    items: list[Movie]
    total_record_count: int


class QuickConnect(Reply):
    code: Annotated[str, Field(pattern=r"^[0-9A-Za-z]{1,20}$")]
    secret: Token
    authenticated: bool = False


class User(Reply):
    id: Id
    name: Text = ""


class Session(Reply):
    user: User
    access_token: Token
    server_id: Id
