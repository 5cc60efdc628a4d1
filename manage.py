#!/usr/bin/env python
from moviesite.cli import main

if __name__ == "__main__":
    main()
