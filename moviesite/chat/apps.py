from importlib import import_module

from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "moviesite.chat"

    def ready(self) -> None:
        import_module("moviesite.chat.receivers")
