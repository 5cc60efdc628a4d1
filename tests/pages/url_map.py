"""Every address of the site, from the resolver, so that a new page is tested unasked."""

import re
from dataclasses import dataclass
from itertools import product
from urllib.parse import parse_qsl, urlsplit

from django.urls import get_resolver, resolve, reverse


@dataclass
class Route:
    name: str
    parameters: list
    model: type | None  # for a page of the admin

    def address(self, arguments):
        return reverse(self.name, kwargs=arguments)

    def arguments(self, samples):
        """Each way to fill the address from `samples`, which has a list for each parameter's name or admin's model."""
        keys = [self.model if self.model and name == "object_id" else name for name in self.parameters]
        missing = [key for key in keys if not samples.get(key)]
        assert not missing, f"{self.name} needs a sample of {missing}: add one in tests/pages/sample_site.py"
        return [dict(zip(self.parameters, values, strict=True)) for values in product(*(samples[key] for key in keys))]


def routes(resolver=None, namespace="", inherited=()):
    for entry in (resolver or get_resolver()).url_patterns:
        parameters = [*inherited, *entry.pattern.regex.groupindex]
        if hasattr(entry, "url_patterns"):
            yield from routes(entry, f"{namespace}{entry.namespace}:" if entry.namespace else namespace, parameters)
        elif entry.name:
            model_admin = getattr(entry.callback, "model_admin", None)
            yield Route(namespace + entry.name, parameters, model_admin and model_admin.model)
        else:
            # Django's own unnamed routes only redirect.
            assert namespace == "admin:", f"{entry} needs a name"


def addresses(samples):
    return [route.address(arguments) for route in routes() for arguments in route.arguments(samples)]


def view_name(address):
    return resolve(urlsplit(address).path).view_name


def kind_of(address, fields=None):
    """Equal for two requests that differ only in their ids and in what was typed."""
    pairs = [*parse_qsl(urlsplit(address).query), *(fields or {}).items()]
    return view_name(address), frozenset((name, re.fullmatch("[a-z_]+", value) and value) for name, value in pairs)


def is_admins(address):
    return address.startswith("/admin/")
