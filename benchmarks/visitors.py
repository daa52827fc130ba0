"""The protocol for scoring lists on a site that has both real pages and real visitors.

A folder has `pages.jsonl.gz`, with each page's `url`, `title` and `text` (its paragraphs), and `visitors.jsonl.gz`,
with each one's `visitor` and `views`, which are `[url, active_ms or null, whether the page held them]` in order.

The end of every trail is hidden. Models learn from the rest, for some share of the visitors, and are asked for:

- `next`: an anonymous visitor has come along the trail. The next three pages are right.
- `for-you`: a remembered visitor comes back. The hidden pages that held them are right.
"""

import gzip
import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recommender.store.views.reported import table_of
from recommender.view import View

SHOWN = 4
GAINS = 1 / np.log2(np.arange(SHOWN) + 2)
HIDDEN_PART, MAX_HIDDEN = 5, 10  # a fifth of a trail, and at least one view
AHEAD = 3
TRAIL = 10  # the newest pages of a visit, which the browser sends
MAX_QUESTIONS = 3000
START, PERIOD, PAUSE = 1_780_000_000, 28 * 86_400, 30  # in seconds: of the history, and between two views
ACTIVE_MS, MS_PER_SCROLL = 25_000, 5000  # where the data has no viewing time


class Step(NamedTuple):
    url: str
    active_ms: int | None
    held: bool


class Visitor(NamedTuple):
    cookie: str
    known: list[Step]
    hidden: list[Step]

    @classmethod
    def of(cls, row):
        steps = [Step(*view) for view in row["views"]]
        hidden = min(max(len(steps) // HIDDEN_PART, 1), MAX_HIDDEN)
        return cls(_digest(row["visitor"]).hex(), steps[:-hidden], steps[-hidden:])

    @property
    def pseudonym(self):
        """As the proxy makes it from the cookie."""
        return int.from_bytes(hashlib.blake2b(self.cookie.encode(), digest_size=8).digest())


class Question(NamedTuple):
    visitor: Visitor
    trail: list[str]  # for `next` the visit so far, and for `for-you` all that the visitor is known to have opened
    right: set[str]


@dataclass(frozen=True)
class Dataset:
    """Pages and visitors are shuffled by a hash, so that the order of the files tells nothing."""

    folder: Path

    @cached_property
    def pages(self):
        return sorted(self._rows("pages"), key=lambda page: _digest(page["url"]))

    @cached_property
    def visitors(self):
        return sorted(map(Visitor.of, self._rows("visitors")), key=lambda visitor: visitor.cookie)

    def history(self, share):
        """The visitors whose known views the models may learn from."""
        return self.visitors[: round(share * len(self.visitors))]

    def views(self, share):
        """The history as a table of views, oldest first. Each visitor is remembered, and made one visit."""
        history, views = self.history(share), []
        for number, visitor in enumerate(history):
            began, pseudonym = START + number * PERIOD // len(history), visitor.pseudonym
            for position, step in enumerate(visitor.known):
                time, active_ms = (began + position * PAUSE) * 1_000_000, step.active_ms or ACTIVE_MS
                measures = {"active_ms": active_ms, "scrolls": active_ms // MS_PER_SCROLL}
                view_id = _digest(f"{pseudonym:016x} {position}")
                views.append(View(view_id, pseudonym, time, time, step.url, remembered=True, **measures))
        return table_of(sorted(views, key=lambda view: view.time))

    def questions(self, share):
        """Return the questions by section. Newcomers ask for `next`, unless the history has everyone."""
        history = self.history(share)
        newcomers = self.visitors[len(history) :] or history
        onward = [
            Question(one, _urls(one.known[-TRAIL:]), set(_urls(one.hidden[:AHEAD])))
            for one in newcomers[-MAX_QUESTIONS:]
        ]
        returning = [
            Question(one, _urls(one.known), right)
            for one in history[:MAX_QUESTIONS]
            if (right := {step.url for step in one.hidden if step.held})
        ]
        return {section: asked for section, asked in {"next": onward, "for-you": returning}.items() if asked}

    def _rows(self, name):
        with gzip.open(self.folder / f"{name}.jsonl.gz") as lines:
            return list(map(json.loads, lines))


def ndcg(urls, right):
    """nDCG@4 of one list. A page that it names twice counts once."""
    hits = [url in right for url in dict.fromkeys(urls)][:SHOWN]
    return float(GAINS[: len(hits)] @ hits / GAINS[: len(right)].sum())


def mean_ndcg(questions, lists):
    return float(np.mean([ndcg(urls, question.right) for question, urls in zip(questions, lists, strict=True)]))


def _urls(steps):
    return [step.url for step in steps]


def _digest(text):
    return hashlib.md5(text.encode(), usedforsecurity=False).digest()
