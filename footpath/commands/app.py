"""The commands, by name."""

from typing import Annotated

import typer

import footpath
from footpath.commands import (
    addon,
    analyze,
    backup,
    crawl,
    dashboard,
    demo,
    doctor,
    erase,
    evaluate,
    export,
    importing,
    imports,
    inspect,
    recommend,
    serve,
    train,
)

app = typer.Typer(
    help="Stand in front of a website, learn how it is used, and suggest where to go next.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"footpath {footpath.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


for command in (
    demo.demo,
    serve.serve,
    doctor.doctor,
    dashboard.dashboard,
    imports.imports,
    train.train,
    recommend.recommend,
    evaluate.evaluate,
    export.export,
    erase.erase,
    backup.backup,
    backup.restore,
    crawl.crawl,
    inspect.inspect,
    addon.addon,
):
    app.command()(command)
app.command("import")(importing.import_files)
app.add_typer(analyze.app, name="analyze")
