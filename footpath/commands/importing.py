"""The commands `import` and `imports`."""

import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

import msgspec
import typer

from footpath.commands import options
from footpath.config import load_settings, site_at
from recommender.analysis.formats import counted
from recommender.errors import FootpathError
from recommender.importing.report import REASONS, ImportSummary
from recommender.settings import Settings
from recommender.site import known_as

if TYPE_CHECKING:
    from rich.progress import Progress

    from recommender.store.redis.connection import SiteStore


def import_files(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Plain or compressed; - is standard input.")],
    site: Annotated[
        str | None, typer.Option(metavar="URL", help="The site, unless the store or the file makes it plain.")
    ] = None,
    log_format: Annotated[
        str | None, typer.Option("--format", metavar="STRING", help="An Apache LogFormat or nginx log_format.")
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How to read a date like 01/02/2024.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the lines, and store nothing.")] = False,
    as_json: options.Json = False,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Add the page views in access logs, tables or an export."""
    # Before Polars loads. By default its allocator gives memory back so soon that each chunk must ask for it anew.
    os.environ["_RJEM_MALLOC_CONF"] = "dirty_decay_ms:5000,muzzy_decay_ms:5000"
    from rich.console import Console
    from rich.progress import Progress

    from footpath.commands.removing import apply_retention, retention_months
    from footpath.storage import open_store, site_name
    from recommender.importing.job import Choices, ImportJob
    from recommender.store.views import retention
    from recommender.store.views.imports import UNNAMED

    settings = load_settings(data=data, redis=redis)
    if settings.sites:
        # Each site has rules of its own for its URLs, which are needed from the first line on.
        if not (site := site or (settings.listed_sites()[0].name if len(settings.sites) == 1 else None)):
            raise FootpathError("The settings list several sites. Say with --site whose files these are.")
        host = site_at(site, settings)[0].name if "//" in site else site_name(site)
        site = known_as(host, [one.name for one in settings.listed_sites()])
        settings = settings.of_site(site)
    choices = Choices(site_name(site) if site else None, log_format, dates, dry_run)
    for name in files:
        if name != "-" and (Path(name).is_dir() or not Path(name).exists()):
            raise FootpathError(f"{name} is not a file. Name the files to import, or - for standard input.")
    with (
        open_store(settings) as store,
        tempfile.TemporaryDirectory(prefix="footpath-import-") as scratch,
        Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress,
    ):
        job = ImportJob(store, settings, choices, Path(scratch))
        for name in files:
            with _opened(name, progress) as (shown, stream):
                job.read(shown, stream)
        progress.add_task("Comparing with the store", total=None)
        # First, or the import would pass over views as known that are about to expire.
        for name in () if dry_run else {job.site, UNNAMED}.intersection(store.site_names()):
            apply_retention(store.site(name), settings)
        report = job.finish()
        if report.number:
            retention.set_months_in_use(stored := store.site(report.site), retention_months(stored, settings))
    print(msgspec.json.encode(report).decode() if as_json else _described(report))
    for note in report.notes:
        print(note, file=sys.stderr)


@contextlib.contextmanager
def _opened(name: str, progress: "Progress") -> Iterator[tuple[str, BinaryIO]]:
    from rich.markup import escape

    shown = "standard input" if name == "-" else name.encode(errors="replace").decode()
    # A pipe has no size.
    size = Path(name).stat().st_size if name != "-" and Path(name).is_file() else None
    task = progress.add_task(escape(shown), total=size)
    with contextlib.nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream:
        yield shown, progress.wrap_file(stream, task_id=task) if size else stream
    progress.remove_task(task)


def _described(report: ImportSummary) -> str:
    lines = [f"{file.name}: {file.format}, {counted(file.lines, 'line')}" for file in report.files]
    lines.append(f"{report.kept:>11,} kept: page views of {report.site} by {counted(report.visitors, 'visitor')}")
    lines += [f"{count:>11,} dropped: {REASONS[reason]}" for reason, count in report.dropped.items()]
    if report.number:
        lines.append(f"Stored as import {report.number}. To take it back: footpath imports --undo {report.number}")
    else:
        lines.append("A dry run: nothing was stored." if report.dry_run else "Nothing new was stored.")
    return "\n".join(lines)


def imports(
    undo: Annotated[int | None, typer.Option(metavar="NUMBER", help="Remove the views that this import added.")] = None,
    site: options.SiteName = None,
    as_json: options.Json = False,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """List the imports, or undo one."""
    from footpath.storage import chosen_site, open_store
    from recommender.store.views.imports import listed, sizes

    settings = load_settings(data=data, redis=redis)
    with open_store(settings) as store:
        if undo is not None:
            _undo(chosen_site(store, site), undo, settings, as_json)
            return
        sites = [chosen_site(store, site)] if site else map(store.site, store.site_names())
        rows = [
            {
                "import": record.number,
                "site": one.name,
                "started": datetime.fromtimestamp(record.started // 1_000_000, UTC).isoformat(),
                "views": views[record.number],
                "finished": record.finished,
                "files": record.files,
            }
            for one, views in ((one, sizes(one)) for one in sites)
            for record in listed(one)
        ]
    print(json.dumps(rows) if as_json else "\n".join(map(_line, rows)) or "There are no imports.")


def _line(row: dict[str, Any]) -> str:
    state = "" if row["finished"] else "  (not finished: import it again to add the rest)"
    when = row["started"][:16].replace("T", " ")
    views = counted(row["views"], "view")
    return f"{row['import']:>4}  {when} UTC  {row['site']}  {views:>17}  {', '.join(row['files'])}{state}"


def _undo(site: "SiteStore", number: int, settings: Settings, as_json: bool) -> None:
    from footpath.commands.removing import purge
    from recommender.store.redis import repair
    from recommender.store.views.imports import listed, sizes, undo

    records, views = listed(site), sizes(site)[number]
    if all(record.number != number for record in records):
        raise FootpathError(f"{site.name} has no import {number}. `footpath imports` lists them.")
    undo(site, number)
    repair.discard_copies(settings.data)
    purge(site, settings)
    overlaps: list[dict[str, Any]] = [
        {"import": record.number, "views": record.shared[number], "files": record.files}
        for record in records
        if number in record.shared
    ]
    if as_json:
        print(json.dumps({"import": number, "removed": views, "overlaps": overlaps}))
        return
    print(f"Removed the {counted(views, 'view')} that import {number} added.")
    for other in overlaps:
        again = f"To have those back, import {', '.join(other['files'])} again."
        print(f"Import {other['import']} also had {other['views']:,} of them. {again}")
