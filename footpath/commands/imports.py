import json
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from footpath.commands import options
from footpath.config import load_settings
from recommender.errors import FootpathError

if TYPE_CHECKING:
    from recommender.store.redis.connection import SiteStore


def imports(
    undo: Annotated[int | None, typer.Option(metavar="NUMBER", help="Remove the views that this import added.")] = None,
    site: options.SiteName = None,
    as_json: options.Json = False,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """List the imports, or undo one."""
    from footpath.storage import chosen_site, open_store

    with open_store(load_settings(data=data, redis=redis)) as store:
        if undo is not None:
            result = _undo(chosen_site(store, site), undo)
            print(json.dumps(result) if as_json else _undone(result))
            return
        sites = [chosen_site(store, site)] if site else map(store.site, store.site_names())
        rows = [row for one in sites for row in _listed(one)]
    print(json.dumps(rows) if as_json else "\n".join(map(_line, rows)) or "There are no imports.")


def _listed(site: "SiteStore") -> list[dict[str, Any]]:
    from recommender.store.views.imports import listed, sizes

    views = sizes(site)
    return [
        {
            "import": record.number,
            "site": site.name,
            "started": datetime.fromtimestamp(record.started // 1_000_000, UTC).isoformat(),
            "views": views[record.number],
            "finished": record.finished,
            "files": record.files,
        }
        for record in listed(site)
    ]


def _line(row: dict[str, Any]) -> str:
    state = "" if row["finished"] else "  (not finished: import it again to add the rest)"
    when = row["started"][:16].replace("T", " ")
    return f"{row['import']:>4}  {when} UTC  {row['site']}  {row['views']:>11,} views  {', '.join(row['files'])}{state}"


def _undo(site: "SiteStore", number: int) -> dict[str, Any]:
    from recommender.store.views.imports import listed, sizes, undo

    records, views = listed(site), sizes(site)[number]
    if all(record.number != number for record in records):
        raise FootpathError(f"{site.name} has no import {number}. `footpath imports` lists them.")
    undo(site, number)
    overlaps = [
        {"import": record.number, "views": record.shared[number], "files": record.files}
        for record in records
        if number in record.shared
    ]
    return {"import": number, "removed": views, "overlaps": overlaps}


def _undone(result: dict[str, Any]) -> str:
    lines = [f"Removed the {result['removed']:,} views that import {result['import']} added."]
    lines += [
        f"{other['views']:,} of them were also in import {other['import']}. "
        f"To have those back, import {', '.join(other['files'])} again."
        for other in result["overlaps"]
    ]
    return "\n".join(lines)
