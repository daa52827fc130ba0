"""`footpath analyze`. The commands only read flags and print: `footpath.analyses` does the work."""

import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer

from footpath.analyses.reports import AnalysisResult
from footpath.commands import options, printing
from footpath.config import load_settings
from recommender.errors import FootpathError

if TYPE_CHECKING:
    from footpath.analyses.sources import TrailSource
    from footpath.analyses.study import Study
    from recommender.sections.map.outline import Branch

File = Annotated[
    str | None,
    typer.Argument(metavar="FILE", help="A trails file, or - for standard input. Without it, the store's visits."),
]
Model = Annotated[str, typer.Option("--model", metavar="forest|transformer", help="The sequence model.")]
MaxSteps = Annotated[int, typer.Option("--max-steps", min=1000, help="With more steps, analyse a sample of trails.")]
_TOPICS = "Study topics: URL folders, the `topics` setting, the site map's clusters, or a file of pages and topics."
_DROP_UNMAPPED = "Leave out trails with a page that has no topic, not count it as other."
_MIN_LENGTH = "Leave out trails with fewer steps. By default 1, and for clusters 2."

app = typer.Typer(help="Study how the site is used.", no_args_is_help=True, rich_markup_mode=None)


def _with_shared_flags(analysis: Callable[..., AnalysisResult]) -> Callable[..., None]:
    """Make a command of a function that takes a `Study` and then its own flags, and returns a result."""

    def command(
        file: File = None,
        topics: Annotated[str | None, typer.Option(metavar="folder|rules|map|FILE", help=_TOPICS)] = None,
        drop_unmapped: Annotated[bool, typer.Option("--drop-unmapped", help=_DROP_UNMAPPED)] = False,
        min_length: Annotated[int | None, typer.Option(min=1, help=_MIN_LENGTH)] = None,
        seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")] = 0,
        as_json: options.Json = False,
        html: options.Html = None,
        site: options.SiteName = None,
        data: options.Data = None,
        redis: options.Redis = None,
        **own_flags: Any,
    ) -> None:
        from footpath.analyses.study import Study

        with printing.progress(logged=True) as progress:
            study = Study(_read_source(file, site, data, redis), topics, drop_unmapped, min_length, seed, progress)
            result = analysis(study, **own_flags)
        printing.show(result, as_json, html, study.source.naming)

    # Typer reads the flags from the signature, and has no other way to share a group of them.
    _, *own = inspect.signature(analysis).parameters.values()
    *shared, _ = inspect.signature(command).parameters.values()
    vars(command)["__signature__"] = inspect.Signature([*own, *shared])
    command.__name__, command.__doc__ = analysis.__name__, analysis.__doc__
    return command


def _read_source(file: str | None, site: str | None, data: str | None, redis: str | None) -> "TrailSource":
    from footpath.analyses.sources import TrailSource, read_site
    from recommender.analysis.trails_file import read_trails

    if file is None:
        return read_site(site, data=data, redis=redis)
    settings = load_settings(data=data, redis=redis)
    return TrailSource(read_trails(file), settings)


@app.command()
@_with_shared_flags
def order(
    study: "Study",
    max_order: Annotated[int, typer.Option(help="The most steps of memory to try.")] = 5,
    folds: Annotated[int, typer.Option(help="Folds of cross-validation; 0 skips it.")] = 10,
    history: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A page or topic for the graph to start from. Repeat it, oldest first."),
    ] = None,
) -> AnalysisResult:
    """Find how many past steps the next one depends on, between pages and between topics."""
    return study.order(history, max_order=max_order, folds=folds)


@app.command()
@_with_shared_flags
def clusters(
    study: "Study",
    k: Annotated[
        int | None, typer.Option("--k", "-k", help="The number of clusters. Without it, it is chosen.")
    ] = None,
    angle: Annotated[
        float | None, typer.Option(metavar="DEGREES", help="Join trails within this angle, in place of k-means.")
    ] = None,
    hops: Annotated[int, typer.Option(help="The most links in the sub-paths that are compared.")] = 2,
) -> AnalysisResult:
    """Group similar trails, and show each group's typical path and what sets it apart."""
    return study.clusters(k=k, angle=angle, hops=hops)


@app.command()
@_with_shared_flags
def hypotheses(
    study: "Study",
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
    model: Model = "forest",
    max_steps: MaxSteps = 500_000,
) -> AnalysisResult:
    """Find which belief about how visitors choose the next page fits best, and where along the trail each fails."""
    if only_own and not own:
        raise FootpathError("--only-own leaves nothing to compare. Give a --hypothesis.")
    return study.hypotheses(own or (), links, by, ready=not only_own, model=model, max_steps=max_steps)


@app.command()
@_with_shared_flags
def subgroups(
    study: "Study",
    features: Annotated[
        list[str] | None, typer.Option("--feature", metavar="NAME", help="Use only this feature. Repeatable.")
    ] = None,
    depth: Annotated[int, typer.Option(min=1, max=4, help="The most conditions that describe a subgroup.")] = 2,
    model: Model = "forest",
    max_steps: MaxSteps = 100_000,
) -> AnalysisResult:
    """Find the kinds of visit that move through the site in their own way."""
    return study.subgroups(features=features or (), depth=depth, model=model, max_steps=max_steps)


@app.command("map")
def site_map(
    file: File = None,
    depth: Annotated[int, typer.Option(min=0, help="Levels to print below the home page; 0 is all.")] = 3,
    top: Annotated[int, typer.Option(min=0, help="Branches to print below each; 0 is all.")] = 8,
    as_json: options.Json = False,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Print the site's conceptual hierarchy, with its traffic."""
    from recommender.sections.map.outline import outline

    source = _read_source(file, site, data, redis)
    home = outline(source.visits, source.catalog)
    if home is None:
        raise FootpathError("There are no pages to map. Run `footpath crawl` or `footpath import` first.")
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(home) + b"\n")
        return
    print(f"{'pages':>7} {'views':>10} {'visitors':>9}")
    for line in _lines(home, "", "", depth or sys.maxsize, top or sys.maxsize):
        print(line)


def _lines(branch: "Branch", stem: str, indent: str, depth: int, top: int) -> Iterator[str]:
    if branch.url is None:
        name = f"{branch.title}  [{branch.kind}]"
    else:
        name = branch.url if branch.title == branch.url else f"{branch.title}  {branch.url}"
    yield f"{branch.pages:>7,} {branch.views:>10,} {branch.visitors:>9,}  {stem}{printing.printable(name)}"
    if not depth:
        return
    for child in branch.children[:top]:
        twig, trunk = ("└─ ", "   ") if child is branch.children[-1] else ("├─ ", "│  ")
        yield from _lines(child, indent + twig, indent + trunk, depth - 1, top)
    if rest := branch.children[top:]:
        pages, views = sum(child.pages for child in rest), sum(child.views for child in rest)
        yield f"{pages:>7,} {views:>10,} {'':>9}  {indent}└─ … {len(rest):,} more"
