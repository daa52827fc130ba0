"""The analyses, each with the flags that are its own."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from footpath.analyses.reports import AnalysisResult
from footpath.commands import options
from footpath.commands.analyze import flags
from footpath.commands.printing import printable
from recommender.errors import FootpathError

if TYPE_CHECKING:
    from footpath.analyses.study import Study
    from recommender.sections.map.outline import Branch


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
    model: flags.Model = "forest",
    max_steps: flags.MaxSteps = 500_000,
) -> AnalysisResult:
    """Find which belief about how visitors choose the next page fits best, and where along the trail each fails."""
    if only_own and not own:
        raise FootpathError("--only-own leaves nothing to compare. Give a --hypothesis.")
    return study.hypotheses(own or (), links, by, ready=not only_own, model=model, max_steps=max_steps)


def subgroups(
    study: "Study",
    features: Annotated[
        list[str] | None, typer.Option("--feature", metavar="NAME", help="Use only this feature. Repeatable.")
    ] = None,
    depth: Annotated[int, typer.Option(min=1, max=4, help="The most conditions that describe a subgroup.")] = 2,
    model: flags.Model = "forest",
    max_steps: flags.MaxSteps = 100_000,
) -> AnalysisResult:
    """Find the kinds of visit that move through the site in their own way."""
    return study.subgroups(features=features or (), depth=depth, model=model, max_steps=max_steps)


def site_map(
    file: flags.File = None,
    depth: Annotated[int, typer.Option(min=0, help="Levels to print below the home page; 0 is all.")] = 3,
    top: Annotated[int, typer.Option(min=0, help="Branches to print below each; 0 is all.")] = 8,
    as_json: options.Json = False,
    site: options.SiteName = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Print the site's conceptual hierarchy, with its traffic."""
    from recommender.sections.map.outline import outline

    source = flags.read_source(file, site, data, redis)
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
    yield f"{branch.pages:>7,} {branch.views:>10,} {branch.visitors:>9,}  {stem}{printable(name)}"
    if not depth:
        return
    for child in branch.children[:top]:
        twig, trunk = ("└─ ", "   ") if child is branch.children[-1] else ("├─ ", "│  ")
        yield from _lines(child, indent + twig, indent + trunk, depth - 1, top)
    if rest := branch.children[top:]:
        pages, views = sum(child.pages for child in rest), sum(child.views for child in rest)
        yield f"{pages:>7,} {views:>10,} {'':>9}  {indent}└─ … {len(rest):,} more"
