import re
import unicodedata
from typing import Any

from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

MAX_LENGTH = 40
# A name is part of its member's URL, where one made only of dots would mean a parent folder.
VALIDATORS = [RegexValidator(r"\A\w[\w.-]*\Z", _("Use letters, Chinese characters, digits and . - _ only."))]
TAKEN = _("That username is taken.")


def username_for(name: str) -> str:
    """The username that a name in an operator's file stands for: `Mei Lin` is `Mei_Lin`."""
    return re.sub(r"[^\w.-]+|^[.-]", "_", unicodedata.normalize("NFKC", name).strip())


def key_of(username: str) -> str:
    """The same for names that differ only in letter case or character width, as `Alice` and `ａｌｉｃｅ` do."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", username).casefold())


class UsernameKeyField(models.TextField[str, str]):
    """Follows the username, in bulk inserts too. Neither database can work the key out itself."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        model_instance.username_key = key = key_of(model_instance.username)
        return key
