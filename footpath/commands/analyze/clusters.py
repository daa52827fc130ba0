import sys
from typing import Annotated

import typer

from footpath.commands import options
from footpath.commands.analyze import flags
from footpath.config import load_settings


def clusters(
    file: flags.File = None,
    k: Annotated[
        int | None, typer.Option("--k", "-k", help="The number of clusters. Without it, it is chosen.")
    ] = None,
    angle: Annotated[
        float | None, typer.Option(metavar="DEGREES", help="Join trails within this angle, in place of k-means.")
    ] = None,
    hops: Annotated[int, typer.Option(help="The most links in the sub-paths that are compared.")] = 2,
    min_length: flags.MinLength = 2,
    topics: flags.Topics = None,
    drop_unmapped: flags.DropUnmapped = False,
    seed: flags.Seed = 0,
    as_json: options.Json = False,
    html: flags.Html = None,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Group similar trails, and show each group's typical path and what sets it apart."""
    from footpath.commands.analyze import loading, printing
    from recommender.analysis.clusters import analyze_clusters, report

    settings = load_settings(data=data, redis=redis)
    with printing.progress() as progress:
        trails = loading.load(file, settings, site).trails(topics, drop_unmapped).at_least(min_length)
        found = analyze_clusters(trails, k, angle=angle, hops=hops, seed=seed, progress=progress)
    printing.show(found, told := report(found), as_json, html)
    if as_json and found.support == "too_little_data":
        print(told.finding, file=sys.stderr)
