"""Flags that several commands share. None means not given, so that a variable or footpath.toml can apply."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[str | None, typer.Option("--data", metavar="DIR", help="The data folder.")]
Redis = Annotated[str | None, typer.Option("--redis", metavar="URL", help="A Redis to use, not the private one.")]
SiteName = Annotated[
    str | None, typer.Option("--site", metavar="URL", help="Which site, when the store holds several.")
]
PublicUrl = Annotated[str | None, typer.Option("--public-url", metavar="URL", help="The address that visitors type.")]
Listen = Annotated[str | None, typer.Option("--listen", metavar="HOST:PORT", help="Where visitors connect.")]
Admin = Annotated[str | None, typer.Option("--admin", metavar="HOST:PORT", help="Where the operator connects.")]
Json = Annotated[bool, typer.Option("--json", help="Print the data as JSON.")]
Html = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", dir_okay=False, help="Also write a report with charts.")
]
