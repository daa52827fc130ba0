"""The commands for what is stored: `erase`, `expire`, `export`, `backup` and `restore`."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from footpath.commands import options
from footpath.config import load_settings
from recommender.analysis.formats import counted
from recommender.errors import FootpathError
from recommender.files.writing import replacing

PSEUDONYM = "A pseudonym, as the export and the dashboard show it."
File = Annotated[Path, typer.Argument(metavar="FILE")]


def pseudonym(text: str) -> int:
    if not re.fullmatch("[0-9a-fA-F]{16}", text):
        raise FootpathError(f"{text!r} is not a pseudonym. Give the 16 hex digits of an export's `visitor`.")
    return int(text, 16)


def erase(
    visitor: Annotated[str, typer.Argument(help=PSEUDONYM)],
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Erase one visitor from the view log, the models and Redis's files."""
    from footpath.commands.removing import purge
    from footpath.storage import chosen_site, open_store
    from proxy.tracking.spool import Spool, SpoolError
    from recommender.store import snapshots
    from recommender.store.redis import repair
    from recommender.store.views import erasure

    number, settings = pseudonym(visitor), load_settings(data=data, redis=redis)
    with open_store(settings) as store:
        chosen = chosen_site(store, site)
        stored = erasure.views_of(chosen, number)["view"]
        count = erasure.erase(chosen, number)
        try:
            count += len(Spool(Path(settings.data), settings.spool_megabytes).erase(chosen.name, number) - set(stored))
        except SpoolError as error:
            print(f"Cannot clean the spool ({error}). Their reports in it will not be stored.", file=sys.stderr)
        # Also where nothing was found, to complete an erasure that was interrupted.
        if count or snapshots.is_outdated(chosen):
            repair.discard_copies(settings.data)
            purge(chosen, settings)
        if not count:
            raise FootpathError(f"{chosen.name} has no views of visitor {visitor}.")
    print(f"Erased {counted(count, 'view')}.")


def expire(site: options.SiteName = None, data: options.Data = None, redis: options.Redis = None) -> None:
    """Take the clock to be right, and remove the views that are past retention_months by it."""
    from footpath.commands.removing import purge, retention_months
    from footpath.storage import chosen_site, open_store
    from recommender.store.views import retention

    settings = load_settings(data=data, redis=redis)
    with open_store(settings) as store:
        chosen = chosen_site(store, site)
        months = retention_months(chosen, settings)
        if count := retention.apply(chosen, months, clock_is_right=True):
            purge(chosen, settings)
    print(f"Removed {counted(count, 'view')} stored more than {counted(months, 'month')} ago.")


def export(
    visitor: Annotated[str | None, typer.Option(metavar="ID", help=f"Only this visitor's. {PSEUDONYM}")] = None,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Write every view as JSON Lines, oldest first."""
    from footpath.storage import chosen_site, open_store
    from recommender.store.views.columns import write_export
    from recommender.store.views.table import opened

    with open_store(load_settings(data=data, redis=redis)) as store:
        if site is None and not store.site_names():
            print("The store is empty.", file=sys.stderr)
            return
        chosen = chosen_site(store, site)
        only, reader = None if visitor is None else pseudonym(visitor), opened(chosen)
        for period in reader.periods():
            views = reader.between(*period)
            if only is not None:
                views = views.filter(views["visitor"] == only)
            write_export(views, chosen.name, sys.stdout.buffer)


def backup(file: File, data: options.Data = None, redis: options.Redis = None) -> None:
    """Write the whole store to one file. Footpath may go on serving meanwhile."""
    from footpath.storage import open_store
    from recommender.store.redis.backup import write_backup

    with open_store(load_settings(data=data, redis=redis)) as store:
        if not (names := store.site_names()):
            raise FootpathError("The store is empty, so nothing was written. Check --data or --redis.")
        try:
            # An earlier backup of this name stays until the new one is whole.
            with replacing(file) as partial:
                write_backup(store, partial)
                partial.flush()
                os.fsync(partial.fileno())
        except OSError as error:
            raise FootpathError(f"Cannot write {file} ({error.strerror}). Choose another place.") from None
    print(f"Saved {', '.join(names)} to {file}.")


def restore(file: File, data: options.Data = None, redis: options.Redis = None) -> None:
    """Fill an empty store from a backup."""
    from footpath.storage import open_store
    from recommender.store.redis import backup

    with open_store(load_settings(data=data, redis=redis)) as store:
        backup.restore(store, file)
        print(f"Restored {', '.join(store.site_names())}. `footpath serve` or `footpath train` fits the models again.")
