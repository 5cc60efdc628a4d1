#!/usr/bin/env python
import os
from pathlib import Path

from moviesite.cli import main

if __name__ == "__main__":
    os.environ.setdefault("MOVIESITE_DATA_DIR", str(Path(__file__).resolve().parent / "data"))
    main()
