"""Lists, adds and removes pins and bans."""

from collections.abc import Mapping

from footpath.dashboard.data.query import Action, Query
from footpath.dashboard.data.result import Block, Field, Form
from recommender.analysis.report import Button, Cell, Column, Table
from recommender.errors import FootpathError
from recommender.store import curation
from recommender.store.curation import Kind

_KINDS: dict[Kind, str] = {"pin": "Pin: suggest it first", "ban": "Ban: never suggest it"}
_COUNTED = 20  # counting a pattern's pages reads them all


def blocks(query: Query) -> list[Block]:
    added, public = curation.listed(query.store), query.history.directory.index
    rows: list[tuple[Cell, ...]] = []
    for kind in _KINDS:
        own, fixed = getattr(added, kind), getattr(query.settings, kind)
        for pattern in (*own, *fixed):
            covered = (
                len((public.banned if kind == "ban" else public.matching)([pattern])) if len(rows) < _COUNTED else None
            )
            undo = Button("Remove", "remove", {"kind": kind, "pattern": pattern})
            rows.append((pattern, kind.capitalize(), covered, undo if pattern in own else "In the settings"))
    fields = [
        Field("pattern", "Page or pattern", hint="/news/*.html"),
        Field("kind", "What to do", "pin", "select", {str(kind): label for kind, label in _KINDS.items()}),
    ]
    note = "A path covers all below it, unless it ends with $. * matches any text. Banning / bans only the home page."
    form = Form(fields, "Add", "add", "Pin or ban", note)
    columns = [Column("Pattern"), Column("Kind"), Column("Public pages", "count"), Column("Undo")]
    return [form, Table("Pins and bans", columns, rows)] if rows else [form]


def _kind(posted: Mapping[str, str]) -> Kind:
    for kind in _KINDS:
        if posted.get("kind") == kind:
            return kind
    raise FootpathError("Give kind as pin or ban.")


def _add(query: Query, posted: Mapping[str, str]) -> str:
    curation.add(query.store, _kind(posted), posted.get("pattern", "").strip())
    return _back(query)


def _remove(query: Query, posted: Mapping[str, str]) -> str:
    curation.remove(query.store, _kind(posted), posted.get("pattern", ""))
    return _back(query)


def _back(query: Query) -> str:
    return query.link("suggestions", **query.parameters) + "#preview"


ACTIONS: dict[str, Action] = {"add": _add, "remove": _remove}
