"""The commands that fit and try the models: `train`, `recommend` and `evaluate`."""

import contextlib
import sys
from typing import Annotated

import msgspec
import typer

from footpath.commands import options, printing
from footpath.config import load_settings
from recommender.analysis.formats import counted


def train(site: options.SiteName = None, data: options.Data = None, redis: options.Redis = None) -> None:
    """Fit the models to the stored views, and publish them."""
    from footpath.commands.removing import apply_retention
    from footpath.storage import chosen_site, open_store
    from recommender.learner.refit import Learner

    settings = load_settings(data=data, redis=redis)
    with open_store(settings) as store, printing.progress() as progress:
        apply_retention(chosen := chosen_site(store, site), settings)
        learner = Learner(chosen, settings.of_site(chosen.name))
        learner.refit(progress)
    training = learner.training
    assert training is not None
    print(f"Fitted to {counted(training.views, 'view')} and {counted(training.public, 'public page')}.")
    for name, what in ("lists", "Suggestions"), ("clicks", "Predicted clicks"):
        scorer = training.scorers[name]
        if scorer.mixing_weight:
            weight, steps = f"{scorer.mixing_weight:.0%}", counted(scorer.examples, "step")
            print(f"{what} learned from {steps}, and move {weight} of the way from the defaults.")
        elif scorer.examples:
            print(f"{what} keep the default weights, which did as well on held-out visits as this site's own.")
        else:
            print(f"{what} keep the default weights, as there are too few visits to improve on them.")
    if not training.public:
        print("The panel shows only public pages. `footpath serve` or `footpath crawl` finds them.")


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
    """Rank the next pages for each trail in a file, public or not."""
    from footpath.commands.removing import purge
    from footpath.storage import chosen_site, open_store
    from recommender.files.batch import read_requests
    from recommender.learner.refit import Learner
    from recommender.store import snapshots
    from recommender.store.follower import Follower
    from recommender.store.pseudonyms import existing_key, imported_visitor

    settings = load_settings(data=data, redis=redis)
    with open_store(settings) as store, contextlib.ExitStack() as stack:
        chosen = chosen_site(store, site)
        settings = settings.of_site(chosen.name)
        requests = stack.enter_context(read_requests(batch, batch.name, settings.url_rules()))
        key = existing_key(store)
        if snapshots.is_outdated(chosen):
            purge(chosen, settings)
        follower = Follower(chosen, settings)
        while follower.newest() is None:
            print("The site has no models yet, so they are fitted first.", file=sys.stderr)
            with printing.progress() as progress:
                Learner(chosen, settings).refit(progress)
        suggester = follower.catch_up()
        assert suggester
        for trail, name in requests:
            visitor = imported_visitor(key, name) if key and name else None
            sys.stdout.buffer.write(msgspec.json.encode({"items": suggester.ranking(trail, visitor, top)}) + b"\n")


def evaluate(
    as_json: options.Json = False,
    html: options.Html = None,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Measure how good the suggestions are on your own data, beside simpler methods."""
    from footpath.analyses.sources import read_site

    with printing.progress() as progress:
        result = read_site(site, data=data, redis=redis).evaluate(progress)
    printing.show(result, as_json, html)
