import sys

from footpath.commands import options
from footpath.settings import load_settings


def export(site: options.SiteName = None, data: options.Data = None, redis: options.Redis = None) -> None:
    """Write every view as JSON Lines, oldest first."""
    from footpath.storage import chosen_site, open_store
    from recommender.export import write_export
    from recommender.store.table import read_views

    with open_store(load_settings(data=data, redis=redis)) as store:
        if site is None and not store.site_names():
            print("The store is empty.", file=sys.stderr)
            return
        chosen = chosen_site(store, site)
        views = read_views(chosen)
    write_export(views, chosen.name, sys.stdout.buffer)
