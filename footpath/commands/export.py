import sys
from typing import Annotated

import typer

from footpath.commands import options
from footpath.commands.erase import PSEUDONYM, pseudonym
from footpath.config import load_settings


def export(
    visitor: Annotated[str | None, typer.Option(metavar="ID", help=f"Only this visitor's. {PSEUDONYM}")] = None,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Write every view as JSON Lines, oldest first."""
    from footpath.storage import chosen_site, open_store
    from recommender.store.views.export import write_export
    from recommender.store.views.table import read_views

    with open_store(load_settings(data=data, redis=redis)) as store:
        if site is None and not store.site_names():
            print("The store is empty.", file=sys.stderr)
            return
        chosen = chosen_site(store, site)
        views = read_views(chosen)
    if visitor is not None:
        views = views.filter(views["visitor"] == pseudonym(visitor))
    write_export(views, chosen.name, sys.stdout.buffer)
