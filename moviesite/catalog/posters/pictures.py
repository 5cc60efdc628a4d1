"""Turns any usual image into a poster, at each width that pages need."""

from contextlib import suppress
from io import BytesIO
from typing import IO

from django.utils.translation import gettext as _
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from moviesite.core.errors import InputError

# Pages show a poster up to 135 px wide, on screens of up to three times the density.
WIDTHS = (90, 180, 270, 420)
# Named, because some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
MOST_MEGABYTES, MOST_MEGAPIXELS, SHORTEST_SIDE = 20, 50, 60
MOST_BYTES = MOST_MEGABYTES * 2**20
LIMITS = {"megabytes": MOST_MEGABYTES, "megapixels": MOST_MEGAPIXELS, "side": SHORTEST_SIDE}

Picture = dict[int, bytes]
"""A WebP file for each width."""


def make_picture(file: IO[bytes]) -> Picture:
    content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InputError(_("This file is larger than %(megabytes)d MB.") % LIMITS)
    try:
        poster = cut_poster(content)
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(_("This file is not a JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF image.")) from error
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    except Exception as error:  # Each of Pillow's readers fails in its own ways.
        raise InputError(_("This image is damaged or cut off.")) from error
    return {width: encoded(poster.resize(size_for(width), Image.Resampling.LANCZOS)) for width in WIDTHS}


def too_many_pixels() -> InputError:
    return InputError(_("This image has more than %(megapixels)d million pixels.") % LIMITS)


def size_for(width: int) -> tuple[int, int]:
    return width, width * 3 // 2


def cut_poster(content: bytes) -> Image.Image:
    """The middle 2:3 of the upright image, on white, in sRGB."""
    size = size_for(max(WIDTHS))
    with Image.open(BytesIO(content), formats=FORMATS) as image:
        if image.width * image.height > MOST_MEGAPIXELS * 1_000_000:
            raise too_many_pixels()
        if min(image.size) < SHORTEST_SIDE:
            raise InputError(_("This image is too small: each side needs at least %(side)d pixels.") % LIMITS)
        image.draft(None, (2 * max(size),) * 2)
        ImageOps.exif_transpose(image, in_place=True)
        small = ImageOps.fit(in_srgb_mode(image), size, Image.Resampling.LANCZOS)
    # A new image carries none of the old one's metadata.
    poster = Image.new("RGB", size, "white")
    poster.paste(small, mask=small if small.mode == "RGBA" else None)
    return poster


def in_srgb_mode(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda grey: grey / 256)  # Converting alone would clip 16 bits to white.
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if profile := image.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):
            in_srgb = ImageCms.profileToProfile(
                image, BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=mode
            )
            image = in_srgb or image
    return image if image.mode == mode else image.convert(mode)


def encoded(image: Image.Image) -> bytes:
    file = BytesIO()
    image.save(file, "WEBP", quality=82)
    return file.getvalue()
