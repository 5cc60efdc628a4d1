"""Turns any usual image into a poster, at each width that pages need."""

from typing import IO

from moviesite.files.pictures import Picture, cut_to_sizes

# Pages show a poster up to 135 px wide, on screens of up to three times the density.
WIDTHS = (90, 180, 270, 420)


def make_picture(file: IO[bytes]) -> Picture:
    return cut_to_sizes(file, [size_for(width) for width in WIDTHS])


def size_for(width: int) -> tuple[int, int]:
    return width, width * 3 // 2
