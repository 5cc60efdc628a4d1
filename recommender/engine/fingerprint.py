"""Tell one version of the engine from another."""

import zlib
from pathlib import Path


def fingerprint() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return f"{zlib.crc32(''.join(source.read_text('utf-8') for source in sources).encode()):08x}"
