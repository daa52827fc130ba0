"""The supervisor's part of forward mode: the sites as they change, their authorities, and what start-up says."""

import logging
import sys

from msgspec.structs import replace

from footpath.browse.browser import Browser
from footpath.storage import data_folder
from proxy.forward.authority import BUNDLE, Authority, SessionRoot, ensure_authorities
from proxy.forward.listing import read_added, with_site
from proxy.forward.trust import linux_commands, macos_commands
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site

logger = logging.getLogger(__name__)


class ForwardMode:
    """`sites` are those that were given, and those that the owner has added on the home page."""

    def __init__(self, given: tuple[Site, ...], settings: Settings, browser: Browser | None = None) -> None:
        self._given, self._browser, self._root = given, browser, SessionRoot()
        self._authorities: list[Authority] = []
        if login := settings.crawl_headers:
            # It is the login of the one site that was given, and no added site may inherit it.
            settings = replace(settings, crawl_headers={}, sites=({"origin": given[0].origin, "crawl_headers": login},))
        self.settings = settings
        self._added = read_added(settings.data)
        self._apply(renew=True)

    def refresh(self) -> bool:
        """Take in the owner's changes, and return whether there were any."""
        if (added := read_added(self.settings.data)) == self._added:
            return False
        self._added, hosts, before = added, {site.name.strip("[]") for site in self.sites}, self._authorities
        self._apply(renew=False)  # a renewed authority would break a site that works
        for authority in before:
            if authority not in self._authorities and authority.hosts <= hosts:
                authority.delete()  # browsers may go on trusting it
        return True

    def _apply(self, renew: bool) -> None:
        sites = self._given
        for address in self._added:
            try:
                sites = with_site(sites, address)
            except FootpathError as error:
                logger.warning("%s was added on the home page, and is left out. %s", address, error)
        if "proxy" in self.settings.roles:
            hosts = [site.name for site in sites]
            self._authorities = ensure_authorities(data_folder(self.settings), hosts, renew=renew)
        self.sites = sites

    @property
    def chains(self) -> dict[str, str]:
        return {one.name: self._root.chain_for(one) for one in self._authorities} if self._browser else {}

    def prepare_browser(self, address: str) -> list[str]:
        """Set up the browser's profile, and return the command that opens it on the first site."""
        assert self._browser
        return self._browser.prepare(address, self._root.certificate, self.sites[0].origin + self.sites[0].home)

    def guide(self, address: str) -> list[str]:
        rate = max(self.settings.of_site(site.name).crawl_per_second for site in self.sites)
        purpose = "your reading and your sites" if self._browser else "open this to set up your browser"
        lines = [
            f"Home       {address}/  ({purpose})",
            f"Sites      {' '.join(site.origin + folder for site in self.sites for folder in site.folders)}",
            "Fetches    robots.txt and, within these folders only, the pages that you open and a few of their",
            f"           neighbours: at most {rate:g} requests a second to a site",
            f"Proxy      {address}" + ("  (it asks for the proxy password)" if self.settings.proxy_password else ""),
        ]
        if self._browser:
            return [*lines, f"Profile    {self._browser.profile}"]
        files = {one.name: str(one.file) for one in self._authorities}
        commands = macos_commands(files) if sys.platform == "darwin" else linux_commands(files)
        return [
            *lines,
            f"PAC        {address}/_footpath/proxy.pac  (sends only these sites to the proxy)",
            f"HTTPS      needs your browser to trust {self._authorities[0].file.with_name(BUNDLE)}",
            f"  Trust    {commands.trust}",
            f"  Remove   {commands.remove}",
        ]
