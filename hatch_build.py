"""Compile the translations when the project is installed, or when this file is run, so that nobody needs gettext."""

from pathlib import Path

import polib
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def compile_translations() -> None:
    for source in Path(__file__).parent.glob("moviesite/locale/*/LC_MESSAGES/*.po"):
        polib.pofile(source).save_as_mofile(str(source.with_suffix(".mo")))


class Translations(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        compile_translations()


if __name__ == "__main__":
    compile_translations()
