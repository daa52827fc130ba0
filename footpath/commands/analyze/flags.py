"""The flags that the analyses share, and the command that is built around each analysis."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from footpath.analyses.reports import AnalysisResult
from footpath.commands import options, printing
from footpath.config import load_settings

if TYPE_CHECKING:
    from footpath.analyses.sources import TrailSource

File = Annotated[
    str | None,
    typer.Argument(metavar="FILE", help="A trails file, or - for standard input. Without it, the store's visits."),
]
Model = Annotated[str, typer.Option("--model", metavar="forest|transformer", help="The sequence model.")]
MaxSteps = Annotated[int, typer.Option("--max-steps", min=1000, help="With more steps, analyse a sample of trails.")]
_TOPICS = "Study topics: URL folders, the `topics` setting, the site map's clusters, or a file of pages and topics."
_DROP_UNMAPPED = "Leave out trails with a page that has no topic, not count it as other."
_MIN_LENGTH = "Leave out trails with fewer steps. By default 1, and for clusters 2."


def with_shared_flags(analysis: Callable[..., AnalysisResult]) -> Callable[..., None]:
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
            study = Study(read_source(file, site, data, redis), topics, drop_unmapped, min_length, seed, progress)
            result = analysis(study, **own_flags)
        printing.show(result, as_json, html, study.source.naming)

    # Typer reads the flags from the signature, and has no other way to share a group of them.
    _, *own = inspect.signature(analysis).parameters.values()
    *shared, _ = inspect.signature(command).parameters.values()
    vars(command)["__signature__"] = inspect.Signature([*own, *shared])
    command.__name__, command.__doc__ = analysis.__name__, analysis.__doc__
    return command


def read_source(file: str | None, site: str | None, data: str | None, redis: str | None) -> "TrailSource":
    from footpath.analyses.sources import TrailSource, read_site
    from recommender.analysis.trails_file import read_trails

    if file is None:
        return read_site(site, data=data, redis=redis)
    settings = load_settings(data=data, redis=redis)
    return TrailSource(read_trails(file), settings)
