"""Values in JSON, where any of them may be missing or of the wrong type."""

from moviesite.files.tables import clean


def fields(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def text(value: object) -> str:
    # JSON can spell half of a surrogate pair, which no database stores.
    return clean(str(value).encode(errors="ignore").decode()) if isinstance(value, str | int | float) else ""


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []
