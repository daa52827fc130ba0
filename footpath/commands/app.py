"""The commands, by name."""

from typing import Annotated

import typer

import footpath
from footpath.commands import analyze, checking, importing, models, running, setup, stored

app = typer.Typer(
    help="Stand in front of a website, learn how it is used, and suggest where to go next.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(given: bool) -> None:
    if given:
        print(f"footpath {footpath.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


for command in (
    running.demo,
    running.serve,
    running.browse,
    checking.doctor,
    setup.setup,
    running.dashboard,
    importing.imports,
    models.train,
    models.recommend,
    models.evaluate,
    stored.export,
    stored.erase,
    stored.expire,
    stored.backup,
    stored.restore,
    checking.crawl,
    checking.inspect,
    running.addon,
):
    app.command()(command)
app.command("import")(importing.import_files)
app.add_typer(analyze.app, name="analyze")
