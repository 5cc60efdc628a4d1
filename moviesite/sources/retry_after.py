"""How long an outside service has asked this site to wait."""

import re
import time

from django.utils.http import parse_http_date_safe


def seconds_in(retry_after: str) -> float | None:
    """The header holds either seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    moment = parse_http_date_safe(retry_after)
    return moment - time.time() if moment else None
