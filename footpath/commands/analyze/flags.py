"""Flags that the analyses share."""

from pathlib import Path
from typing import Annotated

import typer

File = Annotated[
    str | None,
    typer.Argument(metavar="[FILE]", help="A trails file, or - for standard input. Without it, the store's visits."),
]
Topics = Annotated[
    str | None,
    typer.Option(
        "--topics",
        metavar="folder|rules|map|FILE",
        help="Study topics: URL folders, the `topics` setting, the site map's clusters, or a file of pages and topics.",
    ),
]
DropUnmapped = Annotated[
    bool, typer.Option("--drop-unmapped", help="Leave out trails with a page that has no topic, not count it as other.")
]
MinLength = Annotated[int, typer.Option("--min-length", min=1, help="Leave out trails with fewer steps.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**31 - 1, help="The same seed gives the same result.")]
Html = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", dir_okay=False, help="Also write a report with charts.")
]
Model = Annotated[str, typer.Option("--model", metavar="forest|transformer", help="The sequence model.")]
MaxSteps = Annotated[int, typer.Option("--max-steps", min=1000, help="With more steps, analyse a sample of trails.")]
