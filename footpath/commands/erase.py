import re
import shutil
from pathlib import Path
from typing import Annotated

import typer

from footpath.commands import options
from footpath.config import load_settings
from recommender.errors import FootpathError

PSEUDONYM = "A pseudonym, as the export and the dashboard show it."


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
    from footpath.storage import chosen_site, open_store
    from recommender.learner.refit import Learner
    from recommender.store import snapshots
    from recommender.store.redis import durability
    from recommender.store.views import erasure

    number, settings = pseudonym(visitor), load_settings(data=data, redis=redis)
    with open_store(settings) as store:
        chosen = chosen_site(store, site)
        if not (count := erasure.erase(chosen, number)):
            raise FootpathError(f"{chosen.name} has no views of visitor {visitor}.")
        # No learner may be running.
        if snapshots.version(chosen) is not None:
            Learner(chosen, settings).refit()
        shutil.rmtree(Path(settings.data, "snapshots"), ignore_errors=True)
        durability.rewrite_files_soon(store.redis)
    print(f"Erased {count:,} views.")
