"""Footpath as a script for stock mitmproxy: mitmdump --mode reverse:SITE_URL -s "$(footpath addon)"."""

import contextlib
import logging
from collections.abc import Sequence

from mitmproxy import ctx
from mitmproxy.addonmanager import Loader

from footpath.child_config import ChildConfig
from footpath.config import check_login, load_forward_settings, load_settings
from footpath.serve.store import served_store
from footpath.serve.supervisor import Child
from proxy.addons.order import assemble
from proxy.forward.listing import with_scheme
from recommender.errors import FootpathError
from recommender.site import Site, as_guest


class Footpath:
    def __init__(self) -> None:
        self.addons: list[object] = []
        self._stack = contextlib.ExitStack()

    def load(self, loader: Loader) -> None:
        loader.add_option("footpath_sites", Sequence[str], [], "In regular mode, the sites that get suggestions.")

    def running(self) -> None:
        try:
            self._start()
        except FootpathError as error:
            logging.error("footpath: %s", error)

    def _start(self) -> None:
        origins = [mode.removeprefix("reverse:").partition("@")[0] for mode in ctx.options.mode if "reverse:" in mode]
        settings = load_settings() if origins else load_forward_settings()
        sites = tuple(
            Site.at(url, settings.public_url) for url in origins or map(with_scheme, ctx.options.footpath_sites)
        )
        sites = sites if origins else as_guest(sites)
        if settings.sites:
            raise FootpathError("[[sites]] is for `footpath serve`. Run mitmdump where the settings have none.")
        if not sites or len(origins) > 1:
            raise FootpathError("Give one --mode reverse:SITE_URL, or --set footpath_sites=SITE_URL.")
        check_login(settings.crawl_headers, len(sites))
        redis_url = self._stack.enter_context(served_store(sites, settings))
        self._stack.callback(Child("learner", ChildConfig(sites, settings, redis_url, not origins)).stop)
        self.addons = assemble(sites, settings, redis_url, forward=not origins, shared=True)

    def done(self) -> None:
        self._stack.close()


addons = [Footpath()]
