import sys
from typing import Annotated

import typer

from footpath.commands import options
from footpath.config import load_settings


def recommend(
    batch: Annotated[
        typer.FileBinaryRead,
        typer.Option(metavar="FILE", help='A {"visitor", "trail"} object on each line; - is standard input.'),
    ],
    top: Annotated[int, typer.Option(metavar="N", min=1, help="The most pages for each trail.")] = 20,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Rank the next pages for each trail in a file, as the panel would before its public filter."""
    import msgspec
    from rich.console import Console

    from footpath.storage import chosen_site, open_store
    from recommender.files.batch import read_requests
    from recommender.learner.refit import Learner
    from recommender.store.follower import Follower
    from recommender.store.pseudonyms import existing_key, imported_visitor

    settings = load_settings(data=data, redis=redis)
    requests = read_requests(batch, batch.name, settings.url_rules())
    with open_store(settings) as store:
        chosen = chosen_site(store, site)
        key = existing_key(store)
        follower = Follower(chosen, settings)
        while follower.newest() is None:
            print("The site has no models yet, so they are fitted first.", file=sys.stderr)
            with Console(stderr=True).status("Training") as line:
                Learner(chosen, settings).refit(line.update)
        suggester = follower.catch_up()
    assert suggester
    for trail, name in requests:
        visitor = imported_visitor(key, name) if key and name else None
        sys.stdout.buffer.write(msgspec.json.encode({"items": suggester.ranking(trail, visitor, top)}) + b"\n")
