"""Turns any usual image into WebP files of given sizes, with none of its metadata."""

from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from typing import IO

from django.utils.translation import gettext as _
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from moviesite.core.errors import InputError

# Named, because some of Pillow's other readers start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
MOST_MEGABYTES, MOST_MEGAPIXELS, SHORTEST_SIDE = 20, 50, 60
MOST_BYTES = MOST_MEGABYTES * 2**20
LIMITS = {"megabytes": MOST_MEGABYTES, "megapixels": MOST_MEGAPIXELS, "side": SHORTEST_SIDE}

Picture = dict[int, bytes]
"""A WebP file for each width."""


def cut_to_sizes(file: IO[bytes], sizes: Sequence[tuple[int, int]]) -> Picture:
    """The sizes all have one shape."""
    content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InputError(_("This file is larger than %(megabytes)d MB.") % LIMITS)
    try:
        largest = cut_middle(content, max(sizes))
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(_("This file is not a JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF image.")) from error
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    except Exception as error:  # Each of Pillow's readers fails in its own ways.
        raise InputError(_("This image is damaged or cut off.")) from error
    return {size[0]: encoded(largest.resize(size, Image.Resampling.LANCZOS)) for size in sizes}


def too_many_pixels() -> InputError:
    return InputError(_("This image has more than %(megapixels)d million pixels.") % LIMITS)


def cut_middle(content: bytes, size: tuple[int, int]) -> Image.Image:
    """The middle of the upright image, on white, in sRGB."""
    with Image.open(BytesIO(content), formats=FORMATS) as image:
        if image.width * image.height > MOST_MEGAPIXELS * 1_000_000:
            raise too_many_pixels()
        if min(image.size) < SHORTEST_SIDE:
            raise InputError(_("This image is too small: each side needs at least %(side)d pixels.") % LIMITS)
        image.draft(None, (2 * max(size),) * 2)
        ImageOps.exif_transpose(image, in_place=True)
        small = ImageOps.fit(in_srgb_mode(image), size, Image.Resampling.LANCZOS)
    # A new image carries none of the old one's metadata.
    clean = Image.new("RGB", size, "white")
    clean.paste(small, mask=small if small.mode == "RGBA" else None)
    return clean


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
