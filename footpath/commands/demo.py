from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from footpath.commands import options
from footpath.config import load_settings


def demo(
    listen: options.Listen = None, admin: options.Admin = None, data: options.Data = None, redis: options.Redis = None
) -> None:
    """Serve a sample site with a simulated history."""
    from footpath.demo.seeding import seed
    from footpath.demo.server import serving
    from footpath.serve.startup import note, run
    from footpath.storage import open_store

    given = load_settings(listen=listen, admin=admin, data=data)
    settings = replace(
        given,
        data=given.data if data else str(Path(given.data, "demo")),
        redis=redis or "",
        public_url="",
        identify="always",
        mark_links=True,
        crawl_per_second=1000,
        recrawl_hours=min(given.recrawl_hours, 0.05),  # the ship's log changes every ten minutes
    )
    with serving() as origin, open_store(settings) as store:
        note("The demo is a fictional site, and its visitors' history is simulated.")
        run((seed(store, origin, settings, datetime.now().astimezone()),), settings)
