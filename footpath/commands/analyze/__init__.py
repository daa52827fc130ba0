"""`footpath analyze`. The commands only read flags and print: `footpath.analyses` does the work."""

import typer

from footpath.commands.analyze import flags, methods

app = typer.Typer(help="Study how the site is used.", no_args_is_help=True, rich_markup_mode=None)
for analysis in (methods.order, methods.clusters, methods.hypotheses, methods.subgroups):
    app.command()(flags.with_shared_flags(analysis))
app.command("map")(methods.site_map)
