"""`footpath analyze`: one module for each analysis."""

import typer

from footpath.commands.analyze.map import site_map

app = typer.Typer(help="Study how the site is used.", no_args_is_help=True, rich_markup_mode=None)
app.command("map")(site_map)
