"""Lists, adds and removes pins, bans and rules for parts of the site."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from footpath.dashboard.data.query import Action, Query, Warned
from recommender.analysis.formats import counted
from recommender.analysis.report import Block, Field, Form
from recommender.analysis.tables import Button, Cell, Column, Table
from recommender.errors import FootpathError
from recommender.sections.rules import NO_RULES, PageRules, Rules, exactly, today
from recommender.settings import Settings
from recommender.store import curation
from recommender.store.curation import Curation, Entry, Kind
from recommender.urls import PathPatterns, clean

_KINDS: dict[Kind, str] = {
    "pin": "Pin: suggest it first",
    "ban": "Ban: never suggest it",
    "only": "Only: suggest nothing else",
    "max_age_days": "Age: nothing older, in days",
}
_CHECKED = 50  # of each table, since checking a pattern may read all pages
_NOTE = (
    "A path covers all below it, unless it ends with $. * matches any text. / is the home page alone. "
    "For an age, give the number of days. A pin overrides Only and Age, and a ban overrides a pin."
)


def blocks(query: Query) -> list[Block]:
    added = curation.listed(query.store)
    effects, warnings = _Effects(query, added), []

    def row(entry: Entry, is_own: bool, is_checked: bool) -> tuple[Cell, ...]:
        effect = effects.of(entry) if is_checked else _Effect(None, "")
        warnings.extend([effect.warning] if effect.warning else [])
        kind = _KINDS[entry.kind].partition(":")[0]
        what = (entry.on, kind, _value(entry)) if entry.on else (entry.pattern, kind)
        return *what, *effect[:2], _button("Remove", "remove", entry) if is_own else "In the settings"

    def table(title: str, names: list[str], entries: list[tuple[Entry, bool]], note: str = "") -> Table:
        columns = [*map(Column, names), Column("Public pages", "count"), Column("Status"), Column("Undo")]
        return Table(title, columns, [row(*one, at < _CHECKED) for at, one in enumerate(entries)], note)

    everywhere = [
        (Entry(kind, pattern), source is added)
        for kind in _KINDS
        for source in (added, query.settings)
        for pattern in getattr(source, kind, ())
    ]
    rules = [*((one, True) for one in reversed(added.rules)), *((one, False) for one in _clauses(query.settings))]
    tables = [
        table("Pins and bans", ["Pattern", "Kind"], everywhere),
        table("Rules", ["On", "Kind", "Pattern"], rules, "The count is of the pages that it pins, bans or allows."),
    ]
    fields = [
        Field("pattern", "Page or pattern", hint="/news/*.html"),
        Field("kind", "What to do", "pin", "select", {str(kind): label for kind, label in _KINDS.items()}),
        Field("on", "Where", hint="On every page"),
    ]
    form = Form(fields, "Add", "add", "Pin or ban", _NOTE, alert=" ".join(dict.fromkeys(warnings)))
    return [form, *(one for one in tables if one.rows)]


def buttons(on_url: str, item_url: str, added: Curation | None = None) -> tuple[Button, Button]:
    """Pin and Ban, for one item of one page's list. Where `added` has that very rule, its button undoes it."""

    def button(kind: Kind) -> Button:
        entry = Entry(kind, exactly(item_url), exactly(on_url))
        if added and entry in added.rules:
            return _button(f"Un{kind}", "remove", entry)
        return _button(kind.capitalize(), "add", entry)

    return button("pin"), button("ban")


def _button(label: str, action: str, entry: Entry) -> Button:
    return Button(label, action, {name: value for name, value in entry._asdict().items() if value})


def _clauses(settings: Settings) -> Iterator[Entry]:
    for rule in settings.rules:
        ages = [str(rule.max_age_days)] if rule.max_age_days else []
        for kind, patterns in zip(_KINDS, (rule.pin, rule.ban, rule.only, ages), strict=True):
            yield from (Entry(kind, pattern, rule.on) for pattern in patterns)


def _value(entry: Entry) -> str:
    return counted(int(entry.pattern), "day") if entry.kind == "max_age_days" else entry.pattern


class _Effect(NamedTuple):
    pages: int | None  # that it takes effect on
    status: str
    warning: str = ""  # why it may not do what was meant


class _Effects:
    def __init__(self, query: Query, added: Curation) -> None:
        self._public, settings = query.history.directory.index, added.added_to(query.settings)
        self._rules = Rules(self._public, settings.rules)
        self._banned = self._rules.flags(settings.ban)
        self._unindexed = query.history.directory.unindexed

    def of(self, entry: Entry) -> _Effect:
        (kind, pattern, on), public, rules = entry, self._public, self._rules
        named = f"The {kind} {pattern}" if kind in ("pin", "ban") else f"The limit to {_value(entry)}"
        named += f" on {on}" if on else ""
        if not public.titles:
            return _Effect(0, "Waits for the crawl")
        if any(map(self._covers_only_new_pages, filter(None, (on, pattern)))):
            return _Effect(None, "Active")
        if on and not len(rules.covered(on)):
            return _Effect(0, "Applies nowhere", f"No public page matches {on}, where a rule is set.{self._advice(on)}")
        if kind == "max_age_days" and not public.dates:
            return _Effect(len(public.titles), "No dates", f"{named} has no effect, because no page has a date.")
        covered = np.flatnonzero(public.public) if kind == "max_age_days" else rules.covered(pattern)
        if not len(covered):
            return _Effect(0, "Matches nothing", f"{named} matches no public page.{self._advice(pattern)}")

        there = self._throughout(on) if on else NO_RULES
        left = covered if kind == "ban" else covered[~self._banned[covered]]
        active = f"Active on {counted(len(rules.covered(on)), 'page')}" if on else "Active"
        if kind in ("only", "max_age_days"):
            if pages := len(left) if there.allowed is None else int(there.allowed[left].sum()):
                return _Effect(pages, active)
            return _Effect(0, "Allows nothing", f"{named} allows no page, with the bans and rules that hold there.")
        if kind == "pin" and there.banned is not None:
            left = left[~there.banned[left]]
        if not len(left):
            return _Effect(0, "Banned", f"{named} has no effect, because a ban covers it.")
        if len(covered) == len(public.titles) > 1:
            outcome = "nothing is suggested" if kind == "ban" else "it pins the most visited"
            return _Effect(len(left), "Matches everything", f"{named} matches every page, so {outcome}.")
        return _Effect(len(left), active if len(left) == len(covered) else "Partly banned")

    def _covers_only_new_pages(self, pattern: str) -> bool:
        covered = PathPatterns([pattern], home_alone=True)
        return any(url in covered for url in self._unindexed) and not len(self._rules.covered(pattern))

    def _throughout(self, on: str) -> PageRules:
        """The effect of the rules that hold on every page that a pattern covers."""
        rules = self._rules
        pages = rules.covered(on)
        on_first = rules.matching(self._public.urls[pages[0]], int(pages[0]))
        on_all = tuple(at for at in on_first if rules.flags([rules.rules[at].on])[pages].all())
        return rules.combined(on_all, today())

    def _advice(self, pattern: str) -> str:
        urls = [self._public.urls[page] for page in self._public.titles]
        close = process.extractOne(pattern, urls, scorer=fuzz.ratio, processor=str.lower, score_cutoff=75)
        return f" Did you mean {close[0]}?" if close else ""


def _posted(query: Query, posted: Mapping[str, str]) -> Entry:
    def pattern(name: str) -> str:
        text = posted.get(name, "").strip()
        return (text.startswith(("http://", "https://")) and clean(text, query.settings.url_rules())) or text

    for kind in _KINDS:
        if posted.get("kind") == kind:
            return Entry(kind, pattern("pattern"), pattern("on"))
    raise FootpathError("Give kind as pin or ban, or as only or max_age_days.")


def _add(page: str, query: Query, posted: Mapping[str, str]) -> str | Warned:
    entry = curation.add(query.store, *_posted(query, posted))
    # It is kept all the same, since a page can be banned before it is published.
    warning = _Effects(query, curation.listed(query.store)).of(entry).warning
    return Warned(_back(page, query, "form-pin-or-ban"), warning) if warning else _back(page, query)


def _remove(page: str, query: Query, posted: Mapping[str, str]) -> str:
    curation.remove(query.store, *_posted(query, posted))
    return _back(page, query)


def _back(page: str, query: Query, place: str = "preview") -> str:
    return query.link(page, **query.parameters) + (f"#{place}" if page == "suggestions" else "")


def actions(page: str) -> dict[str, Action]:
    """The actions of the form and of `buttons`, which lead back to the dashboard page of this name."""
    return {"add": partial(_add, page), "remove": partial(_remove, page)}


ACTIONS = actions("suggestions")
