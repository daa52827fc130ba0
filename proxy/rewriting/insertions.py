"""The two elements that a page gains. They are ASCII, so they read the same in any charset that we rewrite."""

from dataclasses import dataclass
from html import escape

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

    def script(self, has_base: bool) -> bytes | None:
        """Return the script element, or None if the page's policy would block it."""
        if (nonce := self.policies.nonce()) is None:
            return None
        name, timing = ("overlay", "") if self.overlay else ("tracker", " defer")
        source = self._address(f"/_footpath/{name}.js", has_base)
        attributes = self.script_attributes + (f' nonce="{nonce}"' if nonce else "")
        return _ascii(f'<script data-footpath src="{source}"{timing}{attributes}></script>')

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
