from django.apps import AppConfig


class JellyfinConfig(AppConfig):
    name = "moviesite.sources.jellyfin"
    verbose_name = "Jellyfin"
