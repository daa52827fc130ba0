"""The commands that look at a site: `doctor`, `crawl` and `inspect`."""

import json
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable
from typing import Annotated

import msgspec
import typer

from footpath.commands import options, printing
from footpath.commands.printing import print_table, printable
from footpath.config import load_settings, site_at
from footpath.doctor import Finding
from recommender.analysis.tables import Table, columns
from recommender.errors import FootpathError


def doctor(
    site_url: Annotated[str, typer.Argument(metavar="SITE_URL", help="The site's own address, as for serve.")],
    public_url: options.PublicUrl = None,
    data: options.Data = None,
    redis: options.Redis = None,
    as_json: options.Json = False,
) -> None:
    """Check a site and Redis, and say what to change. Exit with 1 if Footpath would not work."""
    from footpath.doctor.site import check_site
    from footpath.doctor.store import check_store

    site, settings = site_at(site_url, load_settings(public_url=public_url, data=data, redis=redis))
    findings = [*check_site(site, settings), *check_store(settings)]
    works = all(finding.level != "problem" for finding in findings)
    if as_json:
        print(json.dumps({"works": works, "findings": [finding._asdict() for finding in findings]}))
    else:
        print_findings(findings)
        print("\nFootpath can serve this site." if works else "\nMend the problems, then run this again.")
    raise typer.Exit(0 if works else 1)


def print_findings(findings: Iterable[Finding]) -> None:
    width = max(60, shutil.get_terminal_size((120, 0)).columns)
    for check, level, message in findings:
        # A message may quote the site, which must not be able to steer the terminal.
        shown = "".join(letter if letter.isprintable() else "?" for letter in message)
        lead = f"{level:9}{check:13}"
        lines = textwrap.wrap(shown, width - len(lead), break_long_words=False, break_on_hyphens=False)
        print(lead + f"\n{' ' * len(lead)}".join(lines))


def crawl(
    site_url: Annotated[str, typer.Argument(metavar="SITE_URL", help="The site's home page.")],
    public_url: options.PublicUrl = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Crawl a site once into the catalog, and say what is public and why the rest is not."""
    from footpath.storage import open_store
    from recommender.crawler.preflight import crawl_problem
    from recommender.crawler.runner import Crawler

    site, settings = site_at(site_url, load_settings(public_url=public_url, data=data, redis=redis))
    with open_store(settings) as store, printing.progress() as progress:
        crawler = Crawler(site, store.add_site(site.name), settings)
        status = crawler.crawl_once(progress=lambda now: progress(f"{now.public:,} public, {now.waiting:,} to fetch"))
    for reason, count in {"public": status.public, **status.refusals, "gave no answer": status.failing}.items():
        if count or reason == "public":
            print(f"{count:>7,}  {reason}")
    advice = crawl_problem(site, settings) if status.problem or status.public < 2 else None
    if status.problem:
        raise FootpathError(advice or f"{status.problem}. Run this again when the site answers.")
    if advice:
        print(advice, file=sys.stderr)


def inspect(
    source: Annotated[str, typer.Argument(metavar="URL_OR_FILE", help="A page's address, or a saved HTML file.")],
    as_json: options.Json = False,
) -> None:
    """Show what the catalog reads in one page: its title, date or price, links and events."""
    from recommender.crawler.inspection import inspect_page

    settings = load_settings()
    reading = inspect_page(source, site_at(source, settings)[1] if "://" in source else settings)
    for doubt in reading.doubts:
        print(f"No event was made of a date. {doubt}", file=sys.stderr)
    about = reading.about
    facts = {
        "language": about.language or None,
        "date": about.date or None,
        "price": msgspec.to_builtins(about.price),
        "version": about.version or None,
        "expired": 0 < about.expires <= time.time(),
    }
    if as_json:
        links = [msgspec.structs.asdict(link) for link in reading.links]
        events = [
            msgspec.structs.asdict(event) | {name: getattr(event, name) or None for name in ("end", "place", "url")}
            for event in reading.events
        ]
        print(json.dumps({"title": reading.title, **facts, "links": links, "events": events}))
        return
    print(printable(reading.title))
    price = f"{about.price.amount} {about.price.currency}" if about.price else ""
    for name, value in ("Date", about.date), ("Price", price), ("Version", about.version):
        if value:
            print(f"{name}: {printable(value)}")
    if facts["expired"]:
        print("It is sold out or over, so it is not suggested.")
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
