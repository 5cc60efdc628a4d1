from django.urls import path, re_path

from moviesite.catalog.posters.storage import NAME_PATTERN
from moviesite.pages.views import posters

urlpatterns = [
    re_path(rf"^posters/(?P<name>{NAME_PATTERN})-(?P<width>[0-9]{{2,3}})\.webp\Z", posters.poster, name="poster"),
    path("posters/tmdb-logo", posters.tmdb_logo, name="tmdb_logo"),
]
