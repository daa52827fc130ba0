import contextlib
import sys
from typing import Annotated

import msgspec
import typer

from footpath.commands import options
from footpath.commands.analyze import flags
from footpath.config import load_settings
from recommender.errors import FootpathError


def order(
    file: flags.File = None,
    max_order: Annotated[int, typer.Option(help="The most steps of memory to try.")] = 5,
    min_length: flags.MinLength = 1,
    folds: Annotated[int, typer.Option(help="Folds of cross-validation; 0 skips it.")] = 10,
    history: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A page or topic for the graph to start from. Repeat it, oldest first."),
    ] = None,
    topics: flags.Topics = None,
    drop_unmapped: flags.DropUnmapped = False,
    seed: flags.Seed = 0,
    as_json: options.Json = False,
    html: flags.Html = None,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Find how many past steps the next one depends on, between pages and between topics."""
    from footpath.commands.analyze import loading, printing
    from recommender.analysis.order import analyze_order, report

    settings = load_settings(data=data, redis=redis)
    with printing.progress() as progress:
        loaded = loading.load(file, settings, site)
        trails = loaded.trails(topics, drop_unmapped).at_least(min_length)
        found = analyze_order(trails, max_order, folds=folds, history=history, seed=seed, progress=progress)
        if topics is None and all(page.startswith(("/", "http://", "https://")) for page in trails.names):
            # Nobody asked for topics, so a site with only one is no error.
            with contextlib.suppress(FootpathError):
                coarse = loaded.trails("rules" if settings.topics else "folder", drop_unmapped).at_least(min_length)
                by_topic = analyze_order(coarse, max_order, folds=folds, seed=seed, progress=progress)
                found = msgspec.structs.replace(found, topics=by_topic)
    printing.show(found, told := report(found), as_json, html)
    if as_json and found.support == "too_little_data":
        print(told.finding, file=sys.stderr)
