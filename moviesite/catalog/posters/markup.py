from django.urls import reverse
from django.utils.safestring import SafeString

from moviesite.catalog.posters.pictures import WIDTHS, size_for
from moviesite.web.markup import fill_html

WIDEST_ON_A_PAGE = 135


def picture_tag(name: str) -> SafeString:
    """A browser that knows `sizes="auto"` fetches the width that it needs. Others assume the widest poster."""
    stem = reverse("poster", args=[name, WIDTHS[0]]).rpartition("-")[0]
    return fill_html(
        '<img src="{}-{}.webp" srcset="{}" sizes="auto, {}px" width="{}" height="{}" loading="lazy" alt="">',
        stem,
        WIDTHS[1],
        ", ".join(f"{stem}-{width}.webp {width}w" for width in WIDTHS),
        WIDEST_ON_A_PAGE,
        *size_for(WIDEST_ON_A_PAGE),
    )
