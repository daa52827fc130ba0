import json
import sys
from typing import Annotated

import msgspec
import typer

from footpath.commands import options
from footpath.commands.printing import print_table, printable
from footpath.config import load_settings
from recommender.analysis.report import Table, columns


def inspect(
    source: Annotated[str, typer.Argument(metavar="URL_OR_FILE", help="A page's address, or a saved HTML file.")],
    as_json: options.Json = False,
) -> None:
    """Show what the catalog reads in one page: its title, links and events."""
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
        return
    print(printable(reading.title))
    if reading.is_login:
        print("This is a login page, so it is never suggested.")
    if "noindex" in reading.directives:
        print("It is marked noindex, so it is never suggested.")
    if rows := [("(cancelled) " * one.cancelled + one.name, one.start, one.end, one.place) for one in reading.events]:
        print_table(Table("Events", columns("text", "Event", "Start", "End", "Place"), rows))
    linked = [
        (link.id, link.url, link.text, link.heading, "acts" if link.acts else "content" if link.in_main else "menu")
        for link in reading.links
    ]
    if linked:
        print_table(Table("Links", columns("text", "Link id", "Target", "Text", "Under", "Kind"), linked))
    else:
        print("It has no links.")
