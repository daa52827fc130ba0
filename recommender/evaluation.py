"""How well the next page is predicted on a site's own data: fit to the older visits, and ask about the newest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec import Struct

from recommender.arrays import NOTHING, Flags, Floats, Ints, Rows, Vector
from recommender.catalog.page import Page
from recommender.errors import FootpathError
from recommender.learner.fitting import fit
from recommender.models import markov, popularity
from recommender.ranking import fallback
from recommender.ranking.past import Past
from recommender.ranking.training import Progress
from recommender.ranking.validation import DEPTH, reciprocal_rank
from recommender.sections.context import Visit
from recommender.sections.next.section import Next
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Suggester
from recommender.trails import LATER, Trails

TRAINING_SHARE = 0.8
MAX_QUESTIONS = 5000
MIN_QUESTIONS = 100
MIN_VISITORS = 20
SHOWN = 5
BLEND, ANONYMOUS_BLEND = "blend", "blend, visitor unknown"
AS_SHOWN, LIKELIEST, COUNTED = "as shown", "likeliest by the blend", "likeliest by counts"
_RESAMPLES = 1000


class Estimate(Struct, frozen=True):
    """A figure with its 95 % confidence interval."""

    value: float
    low: float
    high: float


class Method(Struct, frozen=True):
    name: str
    hit_at_5: Estimate
    mrr_at_20: Estimate
    coverage: Estimate  # the share of the known pages that reach some top 5


class Usefulness(Struct, frozen=True):
    """How often a list of `suggestions` pages holds the next page, and one that was read two to five new pages on."""

    name: str
    next_page: Estimate
    later_page: Estimate


class Evaluation(Struct, frozen=True):
    training_views: int
    pages: int
    questions: int
    visitors: int  # who asked them
    trust: float  # the network's share of the blend
    methods: list[Method]
    rival: str  # the best method that is not the blend
    lead: Estimate  # of the blend over it, in MRR@20
    lists: list[Usefulness]  # the `next` section as it is shown, then two lists of the likeliest next pages


class _Question(NamedTuple):
    visitor: int
    trail: list[str]
    answer: str
    later: set[str]


def evaluate(
    views: pl.DataFrame, catalog: Mapping[str, Page], settings: Settings, progress: Progress = lambda _: None
) -> Evaluation:
    """Measure next-page accuracy beside simpler methods. Nothing is published, and `progress` is told each stage.

    Raise FootpathError if there is too little data.
    """
    progress("Splitting the visits")
    older, questions = _split(views, catalog)
    visitors, asker = np.unique(np.array([question.visitor for question in questions], np.uint64), return_inverse=True)
    if len(questions) < MIN_QUESTIONS or len(visitors) < MIN_VISITORS or older.is_empty():
        raise FootpathError(
            f"Too little data to evaluate: the newest fifth of the visits has {len(questions):,} steps to a new page "
            f"by {len(visitors):,} visitors, and it takes {MIN_QUESTIONS} by {MIN_VISITORS}, after some older visits. "
            "Import a longer log, or let the site gather more visits."
        )
    # Pearson keeps the ratings only of those who may ask.
    asking = pl.col("visitor").is_in(pl.Series(visitors).implode())
    snapshot = fit(older.with_columns(remembered=asking), catalog, settings, progress=progress)
    numbers = snapshot.pages.numbers()
    pages = len(np.unique(snapshot.pages.merged))
    weights = _resamples(asker)
    methods, ranks = [], {}
    for name, rank in _methods(snapshot, settings, Trails.of(older, catalog)).items():
        progress(f"Asking {len(questions):,} questions: {name}")
        rankings = [rank(question) for question in questions]
        ranks[name] = np.array([reciprocal_rank(found, q.answer) for found, q in zip(rankings, questions, strict=True)])
        shown = [[numbers[url] for url in found[:SHOWN]] for found in rankings]
        hits = (ranks[name] >= 1 / SHOWN).astype(float)
        methods.append(
            Method(name, _mean(hits, weights), _mean(ranks[name], weights), _coverage(shown, weights, pages))
        )
    rival = max((name for name in ranks if name not in (BLEND, ANONYMOUS_BLEND)), key=lambda name: ranks[name].mean())
    lead = _mean(ranks[BLEND] - ranks[rival], weights)
    trust = snapshot.blend.training.trust
    progress("Scoring the list as it is shown")
    lists = _usefulness(_showable(snapshot, older, settings), settings, questions, weights)
    return Evaluation(older.height, pages, len(questions), len(visitors), trust, methods, rival, lead, lists)


def _showable(snapshot: Snapshot, views: pl.DataFrame, settings: Settings) -> Snapshot:
    """With a log alone nothing is known to be public, so every page is taken to be."""
    if snapshot.pages.titles:
        return snapshot
    assumed = {url: Page(url=url, public=True, title=url) for url in snapshot.pages.urls}
    return fit(views, assumed, settings, snapshot.blend.training, hurry=True)


def _usefulness(
    snapshot: Snapshot, settings: Settings, questions: list[_Question], weights: Floats
) -> list[Usefulness]:
    """The lists are for an anonymous visitor, and hold public pages only."""
    context, section = (suggester := Suggester(snapshot, settings)).context, suggester.section(Next)
    hits: dict[str, list[tuple[bool, bool]]] = {AS_SHOWN: [], LIKELIEST: [], COUNTED: []}
    busiest = snapshot.busiest.tolist()

    def best(visit: Visit, scores: Vector) -> Iterable[int]:
        ranked = dict.fromkeys(chain(scores.best(len(scores.pages)).pages.tolist(), busiest))
        return islice(visit.unseen(ranked), settings.suggestions)

    for question in questions:
        visit = Visit(context, question.trail)
        counts = NOTHING if visit.current is None else snapshot.traversals.rows.row(visit.current)
        shown = (choice.page for choice in section.choose(context, visit))
        for found, pages in zip(hits.values(), (shown, best(visit, visit.scores), best(visit, counts)), strict=True):
            urls = {snapshot.pages.urls[page] for page in pages}
            found.append((question.answer in urls, not urls.isdisjoint(question.later)))
    return [
        Usefulness(name, *(_mean(hit, weights) for hit in np.array(found, float).T)) for name, found in hits.items()
    ]


def _split(views: pl.DataFrame, catalog: Mapping[str, Page]) -> tuple[pl.DataFrame, list[_Question]]:
    trails = Trails.of(views, catalog)
    if trails.views.is_empty():
        return views, []
    none = np.empty(0, int)
    past = Past(trails.steps(), trails.pages, Rows.of(len(trails.pages.urls), none, none, np.empty(0)))
    cut, steps, urls = past.time_at(TRAINING_SHARE), past.steps, trails.pages.urls
    older = trails.views.filter(pl.col("time").min().over("visit") < cut, pl.col("time") <= cut).select(views.columns)
    asked = np.random.default_rng(0).permutation(past.targets_between(cut))[:MAX_QUESTIONS]
    firsts, questions = np.flatnonzero(past.new), []
    for step in asked:
        *trail, answer = (urls[page] for page in steps.page[past.first[step] : step + 1])
        ahead = firsts[firsts.searchsorted(step) :][LATER.start - 1 : LATER.stop - 1]
        # In one expression, NumPy's overloads take the type checker minutes.
        same: Flags = steps.visit.take(ahead) == int(steps.visit[step])
        later = {urls[page] for page in steps.page.take(ahead)[same]}
        questions.append(_Question(int(steps.visitor[step]), trail, answer, later))
    return older, questions


def _methods(snapshot: Snapshot, settings: Settings, trails: Trails) -> dict[str, Callable[[_Question], list[str]]]:
    suggester, urls, numbers = Suggester(snapshot, settings), snapshot.pages.urls, snapshot.pages.merged_numbers()
    busiest: list[int] = snapshot.busiest.tolist()
    interesting: list[int] = popularity.most_interesting(
        trails.ratings(settings.interest_margin), np.ones(len(urls), bool)
    ).tolist()

    def best(scores: Vector) -> list[int]:
        pages: list[int] = scores.best(len(scores.pages)).pages.tolist()
        return pages

    @cache
    def predicted(visitor: int) -> list[int]:
        row = snapshot.readers.row_of(visitor)
        own = [] if row is None else best(Vector(*snapshot.readers.predict(row)[:2]))
        return own + interesting

    def filled(rank: Callable[[int, list[int | None]], list[int]]) -> Callable[[_Question], list[str]]:
        """Like the blend, each rival leaves out the trail and fills its list with popular pages."""

        def ranking(question: _Question) -> list[str]:
            trail = [numbers.get(url, url) for url in question.trail]
            seen, pages = set(trail), dict.fromkeys(chain(rank(question.visitor, fallback.recent(trail)), busiest))
            return list(islice((urls[page] for page in pages if page not in seen), DEPTH))

        return ranking

    return {
        BLEND: lambda question: [item.url for item in suggester.ranking(question.trail, question.visitor, DEPTH)],
        ANONYMOUS_BLEND: lambda question: [item.url for item in suggester.ranking(question.trail, None, DEPTH)],
        "popularity": filled(lambda _, recent: []),
        "Markov": filled(
            lambda _, recent: [] if recent[-1] is None else best(snapshot.traversals.rows.row(recent[-1]))
        ),
        "multi-step Markov": filled(lambda _, recent: best(markov.predict(snapshot.traversals, recent))),
        "Pearson": filled(lambda visitor, _: predicted(visitor)),
    }


def _resamples(asker: Ints) -> Floats:
    """Bootstrap weights for the questions. Visitors are drawn whole, as their questions are not independent."""
    count = int(asker.max()) + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    return draws.astype(np.float32)[:, asker]


def _mean(ranks: Floats, weights: Floats) -> Estimate:
    low, high = np.quantile(weights @ ranks / weights.sum(axis=1), (0.025, 0.975))
    return Estimate(float(ranks.mean()), float(low), float(high))


def _coverage(shown: Sequence[Sequence[int]], weights: Floats, pages: int) -> Estimate:
    question = np.arange(len(shown)).repeat([len(found) for found in shown])
    page: Ints = np.fromiter(chain.from_iterable(shown), int)
    value = len(np.unique(page)) / pages
    drawn = np.array([np.count_nonzero(np.bincount(page, row[question])) for row in weights]) / pages
    # A resample leaves visitors out and so covers less. Only its spread is used.
    low, high = (np.quantile(drawn, (0.025, 0.975)) - np.median(drawn) + value).clip(0, 1)
    return Estimate(value, float(low), float(high))
