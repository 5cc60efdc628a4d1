"""The `moviesite` command."""

import os
import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from moviesite.outages import describe_outage

INTERRUPTED = 130


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "moviesite.settings")
    try:
        # Left to itself, Django carries on without settings that are wrong.
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
        execute_from_command_line(["moviesite", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if "--traceback" in sys.argv or not (outage := describe_outage(error)):
            raise
        sys.exit(outage)
