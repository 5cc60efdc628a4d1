import random
from io import BytesIO

import pytest
from PIL import ExifTags, Image, ImageCms

from moviesite.catalog.posters.pictures import WIDTHS, make_picture
from moviesite.core.errors import InputError
from moviesite.files import pictures
from moviesite.files.pictures import FORMATS, MOST_BYTES
from tests.catalog.posters.images import plain, saved

RED, BLUE, WHITE, GREY = (pytest.approx(rgb, abs=8) for rgb in ((255, 0, 0), (0, 0, 255), (255,) * 3, (128,) * 3))


def poster_of(content):
    return Image.open(BytesIO(make_picture(BytesIO(content))[180]))


@pytest.mark.parametrize("kind", FORMATS)
def test_each_usual_format_becomes_webp_at_every_width(kind):
    images = [Image.open(BytesIO(file)) for file in make_picture(BytesIO(plain(size=(333, 222), kind=kind))).values()]
    assert [(image.format, image.size) for image in images] == [("WEBP", (width, width * 1.5)) for width in WIDTHS]
    assert images[0].getpixel((40, 40)) == RED


def test_a_wide_image_loses_its_sides_and_is_not_squeezed():
    image = Image.new("RGB", (900, 300), "blue")
    image.paste("red", (340, 0, 560, 300))
    poster = poster_of(saved(image))
    assert [poster.getpixel((x, 100)) for x in (0, 179)] == [RED, RED]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_phones_photo_is_turned_upright_and_loses_its_metadata(kind):
    image, exif = Image.new("RGB", (300, 200), "blue"), Image.Exif()
    image.paste("red", (0, 0, 150, 200))
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Mei at home"})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()

    poster = poster_of(saved(image, kind, exif=exif, icc_profile=profile, xmp=b"<where>home</where>"))

    assert [poster.getpixel(at) for at in ((170, 20), (10, 250))] == [RED, BLUE]
    assert not {"exif", "icc_profile", "xmp"} & set(poster.info)


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "options", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", {}, WHITE),
        ("LA", (0, 0), "PNG", {}, WHITE),
        ("P", 0, "GIF", {"transparency": 0}, WHITE),
        ("1", 1, "PNG", {}, WHITE),
        ("I;16", 2**15, "PNG", {}, GREY),
        ("CMYK", (0, 255, 255, 0), "JPEG", {}, RED),
        ("RGB", "red", "JPEG", {"icc_profile": b"not a profile"}, RED),
    ],
)
def test_colours_survive_in_any_mode(mode, colour, kind, options, expected):
    assert poster_of(saved(Image.new(mode, (80, 120), colour), kind, **options)).getpixel((50, 50)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"title,year\nEmma,1996\n", "not a JPEG"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a JPEG"),
        (plain()[:200], "damaged or cut off"),
        (plain(size=(500, 20)), "too small"),
        (bytes(MOST_BYTES + 1), "larger than 20 MB"),
    ],
    ids=range(5),
)
def test_a_bad_file_gets_an_error_that_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        poster_of(content)


@pytest.mark.parametrize(("owner", "limit"), [(pictures, "MOST_MEGAPIXELS"), (Image, "MAX_IMAGE_PIXELS")])
def test_too_many_pixels_are_refused(monkeypatch, owner, limit):
    monkeypatch.setattr(owner, limit, 1)
    with pytest.raises(InputError, match="million pixels"):
        poster_of(plain(size=(1001, 1000)))


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("kind", FORMATS)
def test_a_damaged_image_gives_a_poster_or_a_clear_error(kind):
    rng, whole = random.Random(0), plain(size=(64, 96), kind=kind)
    for _ in range(8):
        content = bytearray(whole)
        content[rng.randrange(min(len(content), 200))] = rng.randrange(256)
        try:
            size = poster_of(content).size
        except InputError:
            continue
        assert size == (180, 270)
