"""How a report names pages, links, trails and kinds of visitor, in the site's own words where they are known."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote

from recommender.analysis.formats import shortened
from recommender.analysis.tables import Hyperlink

if TYPE_CHECKING:
    from recommender.catalog.page import Page

_LONGEST_TITLE = 60
_DEVICES = {"desktop": "Desktop visitors", "phone": "Phone visitors", "tablet": "Tablet visitors"}
_REFERRERS = {
    "direct": "come directly",
    "search": "come from a search engine",
    "social": "come from social media",
    "email": "come from an e-mail",
    "other site": "come from another site",
    "ai assistants": "come from an AI assistant",
    "paid search": "come from a search advert",
    "paid social": "come from an advert on social media",
    "paid": "come from an advert",
    "other campaigns": "come from a campaign",
}
_PATTERNS = {
    "path": "go straight on",
    "ring": "circle back to where they began",
    "loop": "loop back to an earlier page",
    "spike": "go back the way they came",
    "none": "move in no set way",
}


@dataclass(frozen=True)
class Naming:
    """Names things for one report. With no arguments it suits a file of trails, and changes no name."""

    is_site: bool = False  # the trails are a stored site's visits
    titles: Mapping[str, str] = field(default_factory=dict)
    catalog: "Mapping[str, Page]" = field(default_factory=dict)
    time_zone: str = "UTC"
    has_flags: bool = True  # whether the reader can give the command's flags

    @property
    def trail(self) -> str:
        return "visit" if self.is_site else "trail"

    def of_unit(self, unit: str) -> "Naming":
        """Return the naming for states of this kind. A topic that is named after a folder is not that folder's page."""
        return self if unit == "page" else Naming(False, time_zone=self.time_zone, has_flags=self.has_flags)

    def label(self, page: str, most: int = 32) -> str:
        """Name a page in a chart or a path."""
        if self.is_site and page == "/":
            return "Home"
        title = self.titles.get(page, "")
        if not title or title == page:
            return shortened(unquote(page) if self.is_site else page, most)
        return title if len(title) <= most else title[: most - 1].rstrip() + "…"

    def page(self, page: str) -> str:
        """Name a page in a sentence."""
        if self.is_site and page == "/":
            return "the home page"
        label = self.label(page, _LONGEST_TITLE)
        return f"“{label}”" if self.titles.get(page, page) != page else label

    def cell(self, page: str) -> Hyperlink | str:
        return Hyperlink(page, title=self.titles.get(page, "")) if self.is_site else page

    def link(self, page: str, link_id: str) -> str:
        """Tell one of a page's links from the others to the same place."""
        links = self.catalog[page].links if page in self.catalog else ()
        if (link := next((link for link in links if link.id == link_id), None)) is None:
            # An id ends with the link's number among those with its address.
            number = link_id.rpartition("-")[2]
            return f"link no. {int(number) + 1}" if self.is_site and number.isdecimal() else f"link {link_id}"
        place = "in the text" if link.in_main else "in the menu"
        return f"“{shortened(link.text)}” {place}" if link.text else f"the link {place}"

    def flag(self, advice: str) -> str:
        """Return advice that names a flag, unless the reader has none to give."""
        return advice if self.has_flags else ""


AS_GIVEN = Naming()


def visitors_with(conditions: Mapping[str, str], naming: Naming) -> str:
    """Name the visitors with these features: "Phone visitors who come directly". A file's are named as they are."""
    if not naming.is_site:
        return "Trails whose " + " and whose ".join(f"{feature} is {value}" for feature, value in conditions.items())
    who, rest = "Visitors", dict(conditions)
    if device := rest.pop("device", ""):
        who = _DEVICES.get(device, "Visitors with an unknown device")
    when = _when(rest.pop("weekday", ""), rest.pop("hour", ""))
    how = _REFERRERS.get(rest.pop("referrer", ""), "come" if when else "")
    does = [f"{how} {when}".strip()] if how else []
    if entry := rest.pop("entry", ""):
        does.append(_start(entry, naming))
    does += [_PATTERNS.get(value, f"have {feature} {value}") for feature, value in rest.items()]
    return f"{who} who {' and '.join(does)}" if does else who


def _when(weekday: str, hours: str) -> str:
    first, _, last = hours.partition("-")
    band = f"between {first}:00 and {last}:00" if last else f"in the hour from {first}:00" if first else ""
    return f"{f'on {weekday}s' if weekday else ''} {band}".strip()


def _start(entry: str, naming: Naming) -> str:
    if not entry.endswith("/*"):
        return f"start on {naming.page(entry)}"
    return f"start somewhere in {naming.page(entry[:-1]) if entry[:-1] in naming.titles else entry[:-1]}"
