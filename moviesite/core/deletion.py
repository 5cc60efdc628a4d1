from typing import Any


def model_deleted(origin: Any) -> Any:
    """The model that `delete()` was called for. A signal's `origin` is a queryset or a row, such as `request.user`."""
    # Unlike `type()`, `__class__` sees through the lazy object that `request.user` is.
    return getattr(origin, "model", origin.__class__)
