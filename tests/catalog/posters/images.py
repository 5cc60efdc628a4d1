from io import BytesIO

from PIL import Image

from moviesite.catalog.posters.pictures import WIDTHS
from moviesite.catalog.posters.storage import POSTERS, set_poster


def saved(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def plain(colour="red", size=(200, 300), kind="PNG"):
    return saved(Image.new("RGB", size, colour), kind)


def upload(film):
    set_poster(film, dict.fromkeys(WIDTHS, plain(kind="WEBP")))


def names_on_disk():
    return {file.name.rpartition("-")[0] for file in POSTERS.path().glob("*")}
