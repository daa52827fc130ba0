"""The elements that are inserted into a page. They are ASCII, so they suit any charset that we rewrite."""

from dataclasses import dataclass
from html import escape
from zlib import crc32

from proxy.rewriting.csp import Policies

type Suggestions = tuple[tuple[str, str], ...] | None  # address and title; None when the panel is off


@dataclass
class Insertions:
    origin: str  # where the visitor sees the page
    policies: Policies
    script_attributes: str = ""
    heading: str = ""
    suggestions: Suggestions = ()
    overlay: bool = False  # load the operator's click overlay in place of the tracker
    rerouted: bytes = b""  # the origin's host, if scripts that call it must be led to the proxy
    side: str = ""  # where the tracker finds Footpath, if not at `origin`

    def script(self, has_base: bool) -> bytes | None:
        """Return the tracker's element, or None if the page's policy would block it."""
        name, timing = ("overlay", "") if self.overlay else ("tracker", " defer")
        return self._script(name, timing + self.script_attributes, has_base)

    def reroute(self, has_base: bool) -> bytes:
        """Return the element of tracker_js/reroute, which must run before the site's own scripts."""
        return self._script("reroute", f' data-from="{crc32(self.rerouted)}"', has_base) or b""

    def _script(self, name: str, attributes: str, has_base: bool) -> bytes | None:
        if (nonce := self.policies.nonce()) is None:
            return None
        source = self._address(f"/_footpath/{name}.js", has_base)
        if self.side:
            source, attributes = f"{escape(self.side)}/_footpath/{name}.js", f"{attributes} data-remote"
        attributes += f' nonce="{nonce}"' if nonce else ""
        return _ascii(f'<script data-footpath src="{source}"{attributes}></script>')

    def noscript(self, has_base: bool) -> bytes:
        if self.suggestions is None:
            return b""
        items = "".join(
            f'<li><a href="{self._address(url, has_base)}">{escape(title)}</a></li>' for url, title in self.suggestions
        )
        heading = escape(self.heading)
        links = f'<nav aria-label="{heading}"><p>{heading}</p><ul>{items}</ul></nav>' if items else ""
        return _ascii(f"<noscript data-footpath>{links}</noscript>")

    def _address(self, path: str, has_base: bool) -> str:
        # A <base> may name another host.
        return escape(self.origin + path if has_base else path)


def _ascii(text: str) -> bytes:
    return text.encode("ascii", "xmlcharrefreplace")
