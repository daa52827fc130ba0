"""How good the suggestions and the predicted clicks are on a site's own data, beside simpler methods."""

from collections.abc import Mapping, Sequence
from itertools import chain, islice

import numpy as np
import polars as pl
from msgspec import Struct

from recommender.analysis.formats import counted
from recommender.arrays import NOTHING, Floats, Ints
from recommender.backtest.baselines import DEPTH, Baselines, ordered
from recommender.backtest.questions import Question, split
from recommender.catalog.page import Page
from recommender.errors import FootpathError
from recommender.learner.fitting import fit
from recommender.ranking.objectives import CLICKS
from recommender.ranking.training import Progress
from recommender.sections.next.section import Next
from recommender.sections.visit import Visit
from recommender.settings import Settings
from recommender.suggester import Suggester

MIN_QUESTIONS = 100
MIN_VISITORS = 20
MIN_READERS = 10  # visitors who went on to read content, without whom the suggestions are not judged
TOP = 5
BLEND, ANONYMOUS_BLEND = "blend", "blend, visitor unknown"
AS_SHOWN, LIKELIEST, COUNTED = "as shown", "likeliest by the blend", "likeliest by counts"
_RESAMPLES = 1000
_QUANTILES = (0.025, 0.975)


class Estimate(Struct, frozen=True):
    """A figure with its 95 % confidence interval."""

    value: float
    low: float
    high: float


class HitRate(Struct, frozen=True):
    name: str
    read_page: Estimate


class Suggestions(Struct, frozen=True):
    """How often an anonymous visitor's list holds a content page that they went on to read, when they read any."""

    questions: int
    visitors: int
    length: int  # of each list
    lists: list[HitRate]  # the `next` section as it is shown, then the simple methods
    rival: str  # the best of those
    lead: Estimate  # of the section over it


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
    suggestions: Suggestions | None  # None if too few visitors went on to read content
    crawled: bool  # if not, every page was taken to be public
    training_views: int
    pages: int
    questions: int
    visitors: int  # in the test set
    trust: float  # the mixing weight of the site's own network, for the next click
    methods: list[Method]  # of predicting the next click
    rival: str  # the best method that is not the blend
    lead: Estimate  # of the blend over it, in MRR@20
    lists: list[Usefulness]  # the `next` section as it is shown, then two lists of the likeliest next pages


def reciprocal_rank[T](ranking: Sequence[T], answer: T) -> float:
    return 1 / (ranking.index(answer) + 1) if answer in ranking else 0


class Bootstrap:
    """Resamples questions, given the visitor of each. Visitors are drawn whole, as their questions are dependent."""

    def __init__(self, visitors: Sequence[int]) -> None:
        distinct, asker = np.unique(np.array(visitors, np.uint64), return_inverse=True)
        count = len(distinct)
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        self._weights = draws.astype(np.float32)[:, asker]

    def mean(self, marks: Floats) -> Estimate:
        low, high = np.quantile(self._weights @ marks / self._weights.sum(axis=1), _QUANTILES)
        return Estimate(float(marks.mean()), float(low), float(high))

    def coverage(self, lists: Sequence[Sequence[int]], pages: int) -> Estimate:
        """The share of all `pages` that are in some question's list."""
        question = np.arange(len(lists)).repeat([len(found) for found in lists])
        page: Ints = np.fromiter(chain.from_iterable(lists), int)
        value = len(np.unique(page)) / pages
        drawn = np.array([np.count_nonzero(np.bincount(page, row[question])) for row in self._weights]) / pages
        # A resample leaves visitors out and so covers less. Only its spread is used.
        low, high = (np.quantile(drawn, _QUANTILES) - np.median(drawn) + value).clip(0, 1)
        return Estimate(value, float(low), float(high))


def evaluate(
    views: pl.DataFrame,
    catalog: Mapping[str, Page],
    settings: Settings,
    progress: Progress = lambda _: None,
) -> Evaluation:
    """Fit to the older visits, and test on the newest. Nothing is published, and `progress` gets each stage's name.

    Raise FootpathError if there is too little data.
    """
    progress("Splitting the visits")
    older, questions = split(views, catalog)
    visitors = {question.visitor for question in questions}
    if len(questions) < MIN_QUESTIONS or len(visitors) < MIN_VISITORS or older.is_empty():
        raise FootpathError(
            f"Too little data to evaluate: the newest fifth of the visits has {counted(len(questions), 'step')} to a "
            f"new page by {counted(len(visitors), 'visitor')}, and it takes {MIN_QUESTIONS} by {MIN_VISITORS}, after "
            "some older visits. "
            "Import a longer log, or let the site gather more visits."
        )
    if not (crawled := any(page.public for page in catalog.values())):
        catalog = _assumed_catalog(older, settings)
    # Pearson keeps the ratings only of those who may ask.
    asking = pl.col("visitor").is_in(pl.Series(list(visitors), dtype=pl.UInt64).implode())
    snapshot = fit(older.with_columns(remembered=asking), catalog, settings, progress=progress)
    suggester, baselines = Suggester(snapshot, settings), Baselines(snapshot, older, catalog, settings)
    bootstrap = Bootstrap([question.visitor for question in questions])

    progress("Scoring the list as it is shown")
    lists = _lists(suggester, questions)
    suggestions = _suggestions(suggester, baselines, questions, lists[AS_SHOWN], crawled=crawled)

    pages, methods, ranks = len(np.unique(snapshot.pages.merged)), [], {}
    for name, rankings in _predictions(suggester, baselines, questions, progress).items():
        answers = (suggester.context.numbers.get(question.answer) for question in questions)
        ranks[name] = np.array(list(map(reciprocal_rank, rankings, answers)))
        hits = bootstrap.mean((ranks[name] >= 1 / TOP).astype(float))
        coverage = bootstrap.coverage([ranking[:TOP] for ranking in rankings], pages)
        methods.append(Method(name, hits, bootstrap.mean(ranks[name]), coverage))
    rival = max((name for name in ranks if name not in (BLEND, ANONYMOUS_BLEND)), key=lambda name: ranks[name].mean())
    nexts, laters = [{question.answer} for question in questions], [question.later for question in questions]
    return Evaluation(
        suggestions=suggestions,
        crawled=crawled,
        training_views=older.height,
        pages=pages,
        questions=len(questions),
        visitors=len(visitors),
        trust=snapshot.ranker.training.scorers[CLICKS.name].mixing_weight,
        methods=methods,
        rival=rival,
        lead=bootstrap.mean(ranks[BLEND] - ranks[rival]),
        lists=[
            Usefulness(name, *(bootstrap.mean(_hits(suggester, found, right)) for right in (nexts, laters)))
            for name, found in lists.items()
        ],
    )


def _assumed_catalog(views: pl.DataFrame, settings: Settings) -> dict[str, Page]:
    """With a log alone nothing is known to be public, so take the busiest pages to be, as many as a crawl keeps."""
    counts = views.filter(pl.col("status") < 400).group_by("url").len()
    urls = counts.top_k(settings.crawl_max_pages, by=["len", "url"])["url"].sort()
    return {url: Page(url=url, public=True, title=url) for url in urls}


def _lists(suggester: Suggester, questions: list[Question]) -> dict[str, list[list[int]]]:
    """The public pages that an anonymous visitor is shown at each question, and the likeliest ones."""
    context, section, snapshot = suggester.context, suggester.section(Next), suggester.snapshot
    lists: dict[str, list[list[int]]] = {AS_SHOWN: [], LIKELIEST: [], COUNTED: []}
    busiest = snapshot.busiest.tolist()
    for question in questions:
        visit = Visit(context, question.trail)
        counts = NOTHING if visit.current is None else snapshot.traversals.rows.row(visit.current)
        shown = (choice.page for choice in section.choose(context, visit))
        likeliest = (dict.fromkeys(ordered(scores) + busiest) for scores in (visit.scores, counts))
        for found, pages in zip(lists.values(), (shown, *likeliest), strict=True):
            found.append(list(islice(visit.unseen(pages), context.settings.suggestions)))
    return lists


def _suggestions(
    suggester: Suggester, baselines: Baselines, questions: list[Question], shown: list[list[int]], *, crawled: bool
) -> Suggestions | None:
    numbers = suggester.context.numbers

    def is_content(url: str) -> bool:
        return bool(baselines.eligible[numbers[url]]) if url in numbers else not crawled

    cases = [
        (question, pages, read)
        for question, pages in zip(questions, shown, strict=True)
        if (read := set(filter(is_content, question.read)))
    ]
    readers = [question.visitor for question, _, _ in cases]
    if len(set(readers)) < MIN_READERS:
        return None
    answerable, ours, right = map(list, zip(*cases, strict=True))
    rivals = {
        name: _hits(suggester, list(map(rank, answerable)), right) for name, rank in baselines.for_lists().items()
    }
    hits = {AS_SHOWN: _hits(suggester, ours, right), **rivals}
    bootstrap, rival = Bootstrap(readers), max(rivals, key=lambda name: rivals[name].mean())
    rates = [HitRate(name, bootstrap.mean(marks)) for name, marks in hits.items()]
    lead = bootstrap.mean(hits[AS_SHOWN] - hits[rival])
    return Suggestions(len(answerable), len(set(readers)), suggester.context.settings.suggestions, rates, rival, lead)


def _hits(suggester: Suggester, lists: list[list[int]], right: list[set[str]]) -> Floats:
    """For each list, 1 if it holds one of its right pages, and else 0."""
    urls = suggester.snapshot.pages.urls
    pairs = zip(lists, right, strict=True)
    return np.array([any(urls[page] in wanted for page in pages) for pages, wanted in pairs], float)


def _predictions(
    suggester: Suggester, baselines: Baselines, questions: list[Question], progress: Progress
) -> dict[str, list[list[int]]]:
    """Each method's ranking of the next page, at each question."""
    numbers = suggester.context.numbers

    def blend(question: Question, visitor: int | None = None) -> list[int]:
        return [numbers[item.url] for item in suggester.ranking(question.trail, visitor, DEPTH)]

    ours = {BLEND: lambda question: blend(question, question.visitor), ANONYMOUS_BLEND: blend}
    predictions = {}
    for name, rank in (ours | baselines.for_clicks()).items():
        progress(f"Trying each method on the newer visits: {name}")
        predictions[name] = list(map(rank, questions))
    return predictions
