"""What the ranker is trained to find: the pages that are worth showing, and the next click.

An objective turns a moment in a past visit into a query and its right answers. A request makes its query by the same
functions, so that training sees what serving does.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from recommender.arrays import NOTHING, Flags, Ints, Vector
from recommender.content.model import Content, PageKind
from recommender.ranking.past import AHEAD, Past
from recommender.ranking.queries import DISLIKED, HISTORY_PAGES, UNKNOWN, Query
from recommender.ranking.signal import Signal
from recommender.ranking.signals import CLICK_SIGNALS, LIST_SIGNALS

NAMED_SHARE = 0.6  # of the examples of clicks; the others hide their visitor, as most visitors are anonymous
HISTORY_SHARE = 1 / 3  # of the examples of lists; the others are visits
GAINS = np.array([0.65, 1, 1, 1, 1])  # of a page read so many new pages on; the very next needs least help
HISTORY_AHEAD, HISTORY_GAIN = 10, 0.5  # the new pages after a history that are right answers, and the gain of each
LINKED_GAIN = 0.5  # a factor for a page that the current one links to, where it could be found anyway
IMPUTED_PAGES, IMPUTED_AT_MENU, IMPUTED_AT_LINK = 6, 2.0, 0.5  # related pages, and the gain that they share
_LONGEST = 400  # steps that are looked at, either way


class Case(NamedTuple):
    """A query, labelled with its right answers."""

    query: Query
    answers: Vector  # pages, with their gains
    imputed: Vector = NOTHING  # more, which nobody was seen to read. They are for training, and never for validation.


class Objective(NamedTuple):
    name: str
    signals: tuple[type[Signal], ...]
    shortlist: int  # the candidates that the network scores
    max_examples: int
    candidates: Callable[[Past], Flags]  # the pages that compete in training
    # From the moment before a step, for models that know some pages, and a random number from 0 to 1.
    case: Callable[[Past, int, Flags, float], Case]


def visit_query(trail: Sequence[int | str], content: Content) -> Query:
    """The query of `next`. Furniture that was passed on the way says nothing of what the visitor wants."""
    query = Query.of_visit(trail)
    here, *earlier = query.pages
    informative = [page for page in earlier if page != UNKNOWN and content.kinds[page] != PageKind.FURNITURE]
    return query._replace(pages=[here, *informative])


def history_query(seen: Vector, group: int, content: Content) -> Query:
    """The query of `for-you`, from each page that a visitor has seen, the latest first, and their interest in it."""
    read = np.flatnonzero(content.kinds[seen.pages] == PageKind.CONTENT)
    latest = read[:HISTORY_PAGES]
    # A page that did not hold the visitor is nothing to go on from, however recent.
    latest = latest[(seen.values[latest] < DISLIKED).argsort(kind="stable")]
    pages, interest = (part[latest].tolist() for part in seen)
    return Query(pages, seen.pages.tolist(), max(len(read), 1), interest=interest, group=group)


def _click_case(past: Past, step: int, known: Flags, draw: float) -> Case:
    steps = past.steps
    query = Query.of_visit(_trail(past, step, known), int(steps.visitor[step]) if draw < NAMED_SHARE else None)
    return Case(query, Vector(steps.page[step : step + 1], steps.weight[step : step + 1]))


def _list_case(past: Past, step: int, known: Flags, draw: float) -> Case:
    return _history_case(past, step, known) if draw < HISTORY_SHARE else _visit_case(past, step, known)


def _visit_case(past: Past, step: int, known: Flags) -> Case:
    """The answers are the pages read in the rest of the visit, until the visitor starts afresh from the menu.

    Nobody can open what is not linked, so visits alone would teach the site's layout. A visitor who took what the
    layout offered is therefore taken to have wanted the page's related pages too, most of all if they went to the menu.
    """
    steps, ahead, here = past.steps, slice(step, step + _LONGEST), past.steps.page[step - 1]
    same = (steps.visit[ahead] == steps.visit[step]) & (past.menu_clicks[ahead] == past.menu_clicks[step - 1])
    read = step + np.flatnonzero(same & past.new[ahead])[:AHEAD]
    is_in_sight = past.is_linked[read] & (steps.source[read] == here)
    gains = past.worth[read] * GAINS[: len(read)] * np.where(is_in_sight, LINKED_GAIN, 1)
    case = Case(visit_query(_trail(past, step, known), past.content), Vector(steps.page[read], gains))
    imputed = IMPUTED_AT_LINK * past.is_linked[step] if same[0] else IMPUTED_AT_MENU
    if not imputed or past.content.kinds[here] != PageKind.CONTENT:
        return case
    related = past.content.rows.row(here).best(IMPUTED_PAGES)
    return case._replace(imputed=related.scaled(imputed * steps.weight[step] / (related.values.sum() or 1)))


def _history_case(past: Past, step: int, known: Flags) -> Case:
    """The answers are the visitor's next new pages, and far more so those that held them.

    Where the rest of this visit follows links, that shows the site's layout and not the visitor's taste.
    """
    steps, person = past.steps, past.steps.person[step]
    start, end = steps.person.searchsorted(np.array([person, person + 1], steps.person.dtype))
    before, ahead = slice(max(start, step - _LONGEST), step), slice(step, min(end, step + _LONGEST))
    seen: dict[int, float] = {}
    for page, value in zip(steps.page[before][::-1].tolist(), steps.interest[before][::-1].tolist(), strict=True):
        seen[page] = np.fmax(value, seen[page]) if page in seen else value  # as in a rating
    pages, interest = np.fromiter(seen, int), np.fromiter(seen.values(), float)
    query = history_query(Vector(pages[known[pages]], interest[known[pages]]), int(past.groups[person]), past.content)
    is_led = past.is_linked[ahead] & (steps.visit[ahead] == steps.visit[step])
    read = step + np.flatnonzero(past.wanted[steps.page[ahead]] & past.new[ahead] & ~is_led)
    unseen = {page: at for page, at in zip(steps.page[read].tolist(), read.tolist(), strict=True) if page not in seen}
    read = np.fromiter(islice(unseen.values(), HISTORY_AHEAD), int)
    return Case(query, Vector(steps.page[read], HISTORY_GAIN * past.worth[read] * steps.stay[read]))


def _trail(past: Past, step: int, known: Flags) -> list[int | str]:
    pages: Ints = past.steps.page[max(past.first[step], step - _LONGEST) : step]
    return [page if known[page] else past.pages.urls[page] for page in pages.tolist()]


LISTS = Objective("lists", LIST_SIGNALS, 80, 15_000, lambda past: past.readable, _list_case)
CLICKS = Objective("clicks", CLICK_SIGNALS, 64, 30_000, lambda past: np.ones(past.size, bool), _click_case)
OBJECTIVES = (LISTS, CLICKS)
