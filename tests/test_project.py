"""Guards on the project as a whole."""

import re
from pathlib import Path

import polib
from django.conf import settings

CHINESE = polib.pofile(Path(settings.LOCALE_PATHS[0], "zh_Hans/LC_MESSAGES/django.po"))
PLACEHOLDER = re.compile(r"%\(\w+\)")


def test_no_migration_is_missing(run):
    assert "No changes detected" in run("makemigrations", "--check", "--dry-run").out


def test_all_text_has_its_chinese():
    assert [entry.msgid for entry in CHINESE if not entry.translated()] == []


def test_translations_use_only_their_own_placeholders():
    for one in CHINESE:
        used = PLACEHOLDER.findall(one.msgstr or one.msgstr_plural[0])
        assert set(used) <= set(PLACEHOLDER.findall(one.msgid + one.msgid_plural)), one.msgid
