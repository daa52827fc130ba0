from typing import Annotated

import typer

from footpath.commands import options
from footpath.commands.analyze import flags
from footpath.config import load_settings


def subgroups(
    file: flags.File = None,
    features: Annotated[
        list[str] | None, typer.Option("--feature", metavar="NAME", help="Use only this feature. Repeatable.")
    ] = None,
    depth: Annotated[int, typer.Option(min=1, max=4, help="The most conditions that describe a subgroup.")] = 2,
    model: flags.Model = "forest",
    max_steps: flags.MaxSteps = 100_000,
    topics: flags.Topics = None,
    drop_unmapped: flags.DropUnmapped = False,
    seed: flags.Seed = 0,
    as_json: options.Json = False,
    html: flags.Html = None,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Find the kinds of visit that move through the site in their own way."""
    from footpath.commands.analyze import loading, printing
    from recommender.analysis.subgroups import analyze_subgroups, report

    settings = load_settings(data=data, redis=redis)
    with printing.progress() as progress:
        trails = loading.load(file, settings, site).trails(topics, drop_unmapped)
        found = analyze_subgroups(
            trails, features or (), depth=depth, model=model, max_steps=max_steps, seed=seed, progress=progress
        )
    printing.show(found, report(found), as_json, html)
