"""`footpath analyze`: one module for each analysis."""

import typer

from footpath.commands.analyze.clusters import clusters
from footpath.commands.analyze.hypotheses import hypotheses
from footpath.commands.analyze.map import site_map
from footpath.commands.analyze.order import order
from footpath.commands.analyze.subgroups import subgroups

app = typer.Typer(help="Study how the site is used.", no_args_is_help=True, rich_markup_mode=None)
app.command()(order)
app.command()(clusters)
app.command()(hypotheses)
app.command()(subgroups)
app.command("map")(site_map)
