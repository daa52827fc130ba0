from footpath.commands import options
from footpath.config import load_settings


def dashboard(
    site: options.SiteName = None, admin: options.Admin = None, data: options.Data = None, redis: options.Redis = None
) -> None:
    """Open the dashboard alone, as for an imported log."""
    from footpath.serve.startup import run
    from footpath.storage import chosen_site, open_store

    settings = load_settings(admin=admin, data=data, redis=redis, roles=["dashboard"])
    with open_store(settings) as store:
        first = chosen_site(store, site).name if site or not store.site_names() else ""
        run((), settings, first_site=first)
