from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ConversationConfig(AppConfig):
    name = "moviesite.conversation"
    verbose_name = _("Conversation")

    def ready(self) -> None:
        import_module("moviesite.conversation.receivers")
