import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from footpath.commands import options
from footpath.commands.analyze import flags
from footpath.commands.printing import printable
from recommender.errors import FootpathError

if TYPE_CHECKING:
    from recommender.sections.map.outline import Branch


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
