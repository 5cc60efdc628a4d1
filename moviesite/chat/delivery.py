"""The only module that calls Apprise, which is slow to import."""

import logging
import re
from typing import Any
from urllib.parse import unquote

from django.utils.translation import gettext as _

from moviesite.config.logs import HIDDEN
from moviesite.core.errors import InputError

# Apprise's other schemes include some that run programs or write files on this machine.
SERVICES = {
    "discord": "Discord",
    "slack": "Slack",
    "tgram": "Telegram",
    "matrix": "Matrix",
    "matrixs": "Matrix",
    "feishu": "飞书",
    "lark": "Lark",
    "dingtalk": "钉钉",
    "wecombot": "企业微信",
}
# Apprise's other options can read a local file, ping people, or change the format and the timeouts.
OPTIONS = ("botname", "e2ee", "mode", "msgtype", "path", "secret", "silent", "thread", "to", "topic")
# The addresses that the services hand out, and Apprise's form of each.
WEBHOOKS = {
    r"discord(?:app)?\.com/api/webhooks/(\d+/[\w-]+)": "discord",
    r"hooks\.slack\.com/services/(\w+/\w+/\w+)": "slack",
    r"open\.feishu\.cn/open-apis/bot/v2/hook/([\w-]+)": "feishu",
    r"open\.larksuite\.com/open-apis/bot/v2/hook/([\w-]+)": "lark",
    r"oapi\.dingtalk\.com/robot/send\?access_token=(\w+)": "dingtalk",
    r"qyapi\.weixin\.qq\.com/cgi-bin/webhook/send\?key=([\w-]+)": "wecombot",
}
SECONDS_TO_SEND = 30
LONGEST_CAUSE = 500
SHORTEST_SECRET = 4  # Hiding shorter parts of an address would garble status codes.


class NotDeliveredError(Exception):
    """Its message is the cause, without secrets."""


def apprise_address(typed: str) -> str:
    for pattern, scheme in WEBHOOKS.items():
        if webhook := re.fullmatch(f"https://{pattern}/?", typed):
            return f"{scheme}://{webhook[1]}"
    return typed


def service_of(address: str) -> str:
    """Checks the address without contacting it. No error repeats any of it."""
    plugin_for(address)
    return SERVICES[address.partition("://")[0]]


def plugin_for(address: str) -> Any:
    scheme = address.partition("://")[0]
    if scheme not in SERVICES or not re.fullmatch(r"\w+://[!-~]+", address):
        raise InputError(_("Give one webhook address of Discord, Slack, Telegram, Matrix, Feishu, DingTalk or WeCom."))
    # Apprise also splits options at a semicolon.
    options = re.split("[&;]", address.partition("?")[2])
    if any(option and option.partition("=")[0] not in OPTIONS for option in options):
        raise InputError(_("The address may have only these options: %(names)s.") % {"names": ", ".join(OPTIONS)})

    from apprise import Apprise, AppriseAsset

    # Both log addresses, or the tokens in them.
    for library in ("apprise", "urllib3"):
        logging.getLogger(library).propagate = False
    plugin = Apprise.instantiate(address, asset=AppriseAsset(allow_templates=False))
    if plugin is None:
        raise InputError(_("This address is incomplete, or a token in it has the wrong form."))
    # Without a chat's id, Apprise would write to whoever first wrote to the bot.
    if scheme == "tgram" and not getattr(plugin, "targets", None):
        raise InputError(_("Add the chat’s id: tgram://BOT_TOKEN/CHAT_ID"))
    return plugin


def deliver(address: str, text: str) -> None:
    from apprise import Apprise, NotifyFormat

    try:
        sender = Apprise(plugin_for(address))
    except InputError as refusal:
        raise NotDeliveredError(str(refusal)) from None
    with sender.notify(
        text, body_format=NotifyFormat.TEXT, timeout=SECONDS_TO_SEND, log_level=logging.WARNING
    ) as result:
        if result:
            return
        cause = " ".join(dict.fromkeys(entry.message for entry in result.logs()))
    raise NotDeliveredError(without_secrets(cause, address)[:LONGEST_CAUSE] or _("The service did not accept it."))


def without_secrets(text: str, address: str) -> str:
    parts = re.split("[/:@?&;=]", address.partition("://")[2])
    for part in sorted({*parts, *map(unquote, parts)}, key=len, reverse=True):
        if len(part) >= SHORTEST_SECRET:
            text = text.replace(part, HIDDEN)
    return text
