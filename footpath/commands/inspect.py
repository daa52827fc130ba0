import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from footpath.commands import options
from footpath.config import load_settings

if TYPE_CHECKING:
    from recommender.catalog.reader import Reading


def inspect(
    source: Annotated[str, typer.Argument(metavar="URL_OR_FILE", help="A page's address, or a saved HTML file.")],
    as_json: options.Json = False,
) -> None:
    """Show what the catalog reads in one page: its title, links and events."""
    import msgspec

    from recommender.crawler.inspection import inspect_page

    reading = inspect_page(source, load_settings())
    for doubt in reading.doubts:
        print(f"No event was made of a date. {doubt}", file=sys.stderr)
    if as_json:
        links = [msgspec.structs.asdict(link) for link in reading.links]
        events = [
            msgspec.structs.asdict(event) | {name: getattr(event, name) or None for name in ("end", "place", "url")}
            for event in reading.events
        ]
        print(json.dumps({"title": reading.title, "links": links, "events": events}))
    else:
        _print_table(reading)


def _print_table(reading: "Reading") -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from recommender.catalog.reader import tidy

    # A terminal's charset may lack some of the page's characters.
    def shown(text: str, style: str = "") -> Text:
        return Text(tidy(text).encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), style)

    console = Console()
    console.print(shown(reading.title, "bold"))
    if reading.is_login:
        console.print("This is a login page, so it is never suggested.")
    if "noindex" in reading.directives:
        console.print("It is marked noindex, so it is never suggested.")
    if reading.events:
        names = ("event", "start", "end", "place")
        events = Table(*(Column(name, overflow="fold") for name in names), box=None, pad_edge=False)
        for event in reading.events:
            name = f"(cancelled) {event.name}" if event.cancelled else event.name
            events.add_row(*map(shown, (name, event.start, event.end, event.place)))
        console.print(events, "")
    if not reading.links:
        console.print("It has no links.")
        return
    columns = (Column(name, overflow="fold") for name in ("target", "text", "under"))
    table = Table(Column("link id", no_wrap=True), *columns, Column("kind", no_wrap=True), box=None, pad_edge=False)
    for link in reading.links:
        kind = "acts" if link.acts else "content" if link.in_main else "menu"
        table.add_row(*map(shown, (link.id, link.url, link.text, link.heading, kind)))
    console.print(table)
