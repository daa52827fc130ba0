import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from footpath.commands import options
from footpath.commands.analyze import flags
from footpath.config import load_settings
from recommender.errors import FootpathError

if TYPE_CHECKING:
    from scipy.sparse import coo_array

    from recommender.analysis.hypotheses import Groups
    from recommender.analysis.source import TrailSet


def hypotheses(
    file: flags.File = None,
    own: Annotated[
        list[Path] | None,
        typer.Option("--hypothesis", metavar="FILE", help="Your own: a file of weights, or a .py file. Repeatable."),
    ] = None,
    only_own: Annotated[bool, typer.Option("--only-own", help="Leave out the ready-made hypotheses.")] = False,
    links: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The site's links, as rows of from and to, in place of a crawl.")
    ] = None,
    by: Annotated[
        str, typer.Option(metavar="STEP|FEATURE", help="Group the steps before and from this step, or by a feature.")
    ] = "2",
    model: flags.Model = "forest",
    max_steps: flags.MaxSteps = 500_000,
    topics: flags.Topics = None,
    drop_unmapped: flags.DropUnmapped = False,
    seed: flags.Seed = 0,
    as_json: options.Json = False,
    html: flags.Html = None,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Find which belief about how visitors choose the next page fits best, and where along the trail each fails."""
    from footpath.commands.analyze import loading, printing
    from recommender.analysis.hypotheses import Hypothesis, Matrix, SiteFacts, analyze_hypotheses, files, report

    if only_own and not own:
        raise FootpathError("--only-own leaves nothing to compare. Give a --hypothesis.")
    settings = load_settings(data=data, redis=redis)
    with printing.progress() as progress:
        loaded = loading.load(file, settings, site)
        trails = loaded.trails(topics, drop_unmapped)
        known = SiteFacts()
        if loaded.stored is not None and topics is None:
            known = SiteFacts.of(trails.names, loaded.catalog, loaded.stored.pages)
        if links is not None:
            if trails.unit != "page":
                raise FootpathError("--links joins pages, and these trails are of topics. Give it as a --hypothesis.")
            known = known._replace(links=_weights(links, trails))
        given: list[Hypothesis] = []
        for path in own or []:
            if path.suffix.lower() == ".py":
                given += files.read_functions(path, trails.names)
            else:
                given.append(Matrix(Path(path.name.removesuffix(".gz")).stem, _weights(path, trails)))
        found = analyze_hypotheses(
            trails,
            given,
            site=known,
            ready=not only_own,
            groups=_groups(by, trails),
            model=model,
            max_steps=max_steps,
            seed=seed,
            progress=progress,
        )
    printing.show(found, report(found), as_json, html)


def _weights(path: Path, trails: "TrailSet") -> "coo_array":
    from recommender.analysis.hypotheses.files import read_weights

    matrix, unknown = read_weights(path, trails.names)
    if unknown:
        print(f"{path}: ignoring names in no trail: {len(unknown):,}, such as {unknown[0]!r}.", file=sys.stderr)
    return matrix


def _groups(by: str, trails: "TrailSet") -> "Groups":
    from recommender.analysis.hypotheses import Groups
    from recommender.analysis.subgroups.features import features_of

    if not by.isdecimal():
        [feature] = features_of(trails, [by])
        return Groups.of_trails([f"{by} = {value}" for value in feature.values], feature.codes)
    if int(by) < 2:
        raise FootpathError("No step comes before step 1. Give --by 2 or more, or a feature.")
    return Groups.at_step(int(by))
