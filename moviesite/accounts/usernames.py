import re
import unicodedata

from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy as _

MAX_LENGTH = 40
# A name is part of its member's address, where one made only of dots would mean a parent folder.
VALIDATORS = [RegexValidator(r"\A\w[\w.-]*\Z", _("Use letters, Chinese characters, digits and . - _ only."))]


def username_for(name: str) -> str:
    """The username that a name in an operator's file stands for: `Mei Lin` is `Mei_Lin`."""
    return re.sub(r"[^\w.-]+|^[.-]", "_", unicodedata.normalize("NFKC", name).strip())
