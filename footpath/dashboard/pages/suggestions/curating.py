"""Lists, adds and removes pins and bans."""

from collections.abc import Mapping
from typing import NamedTuple

from rapidfuzz import fuzz, process

from footpath.dashboard.data.query import Action, Query, Warned
from recommender.analysis.report import Block, Field, Form
from recommender.analysis.tables import Button, Cell, Column, Table
from recommender.errors import FootpathError
from recommender.store import curation
from recommender.store.curation import Curation, Kind
from recommender.urls import clean

_KINDS: dict[Kind, str] = {"pin": "Pin: suggest it first", "ban": "Ban: never suggest it"}
_CHECKED = 50  # checking a pattern reads all pages


def blocks(query: Query) -> list[Block]:
    added = curation.listed(query.store)
    effects = _Effects(query, added)
    rows: list[tuple[Cell, ...]] = []
    warnings = []
    for kind in _KINDS:
        own, fixed = getattr(added, kind), getattr(query.settings, kind)
        for pattern in (*own, *fixed):
            effect = effects.of(kind, pattern) if len(rows) < _CHECKED else _Effect(None, "")
            warnings += [effect.warning] if effect.warning else []
            undo = Button("Remove", "remove", {"kind": kind, "pattern": pattern})
            rows.append((pattern, kind.capitalize(), *effect[:2], undo if pattern in own else "In the settings"))
    fields = [
        Field("pattern", "Page or pattern", hint="/news/*.html"),
        Field("kind", "What to do", "pin", "select", {str(kind): label for kind, label in _KINDS.items()}),
    ]
    note = "A path covers all below it, unless it ends with $. * matches any text. / is the home page alone."
    form = Form(fields, "Add", "add", "Pin or ban", note, alert=" ".join(warnings))
    columns = [Column("Pattern"), Column("Kind"), Column("Public pages", "count"), Column("Status"), Column("Undo")]
    return [form, Table("Pins and bans", columns, rows)] if rows else [form]


class _Effect(NamedTuple):
    pages: int | None  # that it takes effect on
    status: str
    warning: str = ""  # why it may not do what was meant


class _Effects:
    def __init__(self, query: Query, added: Curation) -> None:
        self._public = query.history.directory.index
        self._bans = added.added_to(query.settings).ban
        self._banned = self._public.curated(self._bans)

    def of(self, kind: Kind, pattern: str) -> _Effect:
        public, named = self._public, f"The {kind} {pattern}"
        covered = public.curated([pattern])
        if not public.titles:
            return _Effect(0, "Waits for the crawl")
        if not covered:
            return _Effect(0, "Matches nothing", f"{named} matches no public page.{self._advice(pattern)}")
        if kind == "pin" and covered <= self._banned:
            return _Effect(0, "Banned", f"{named} has no effect, because a ban covers it.")
        pages = len(covered - self._banned if kind == "pin" else covered)
        if len(covered) == len(public.titles) > 1:
            outcome = "nothing is suggested" if kind == "ban" else "it pins the most visited"
            return _Effect(pages, "Matches everything", f"{named} matches every page, so {outcome}.")
        return _Effect(pages, "Active" if pages == len(covered) else "Partly banned")

    def _advice(self, pattern: str) -> str:
        urls = [self._public.urls[page] for page in self._public.titles]
        close = process.extractOne(pattern, urls, scorer=fuzz.ratio, processor=str.lower, score_cutoff=75)
        return f" Did you mean {close[0]}?" if close else ""


def _kind(posted: Mapping[str, str]) -> Kind:
    for kind in _KINDS:
        if posted.get("kind") == kind:
            return kind
    raise FootpathError("Give kind as pin or ban.")


def _add(query: Query, posted: Mapping[str, str]) -> str | Warned:
    kind, pattern = _kind(posted), posted.get("pattern", "").strip()
    if pattern.startswith(("http://", "https://")):
        pattern = clean(pattern, query.settings.url_rules()) or pattern
    curation.add(query.store, kind, pattern)
    # It is kept all the same, since a page can be banned before it is published.
    warning = _Effects(query, curation.listed(query.store)).of(kind, pattern).warning
    return Warned(_back(query, "form-pin-or-ban"), warning) if warning else _back(query)


def _remove(query: Query, posted: Mapping[str, str]) -> str:
    curation.remove(query.store, _kind(posted), posted.get("pattern", ""))
    return _back(query)


def _back(query: Query, place: str = "preview") -> str:
    return f"{query.link('suggestions', **query.parameters)}#{place}"


ACTIONS: dict[str, Action] = {"add": _add, "remove": _remove}
