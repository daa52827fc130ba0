"""Recognises a member of staff by their address or a cookie."""

import fnmatch
import ipaddress
import re

from recommender.settings import Settings

COOKIE = "footpath_staff"  # set from the dashboard


class Staff:
    def __init__(self, settings: Settings) -> None:
        self._networks = [ipaddress.ip_network(network, strict=False) for network in settings.staff_addresses]
        self.has_networks = bool(self._networks)
        cookies = (cookie if "=" in cookie else cookie + "=*" for cookie in (COOKIE, *settings.staff_cookies))
        self._cookies = re.compile("|".join(map(fnmatch.translate, cookies)))

    def has_address(self, text: str) -> bool:
        if not self.has_networks:
            return False
        try:
            address = ipaddress.ip_address(text)
        except ValueError:  # a host's name
            return False
        return any(address in network for network in self._networks)

    def has_cookie(self, header: str) -> bool:
        # IIS logs a space as a plus, and CloudFront as %20.
        return any(self._cookies.match(cookie) for cookie in re.split(r"[;,](?:[\s+]|%20|%2520)*", header))
