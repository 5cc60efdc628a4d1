"""Requests to outside services go through the proxy that the environment names, as curl's do."""

import re
from urllib.request import getproxies, proxy_bypass

import httpx
from socksio import SOCKSError


class ProxyTransport(httpx.BaseTransport):
    """httpx alone refuses to start if any proxy variable says `socks://`, as GNOME and many proxy programs write it."""

    def __init__(self) -> None:
        self.transports: dict[str | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url)
        if proxy not in self.transports:
            try:
                self.transports[proxy] = httpx.HTTPTransport(proxy=proxy)
            except (ValueError, httpx.InvalidURL) as error:
                raise httpx.ProxyError("The proxy is neither HTTP nor SOCKS5.") from error
        try:
            return self.transports[proxy].handle_request(request)
        except SOCKSError as error:
            raise httpx.ProxyError("The proxy does not speak SOCKS5.") from error

    def close(self) -> None:
        for transport in self.transports.values():
            transport.close()


def proxy_for(url: httpx.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    return re.sub("^socks://", "socks5://", proxy) if "://" in proxy else f"http://{proxy}"
