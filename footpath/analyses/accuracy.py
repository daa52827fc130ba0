"""The report of an evaluation: how good the suggestions are, and then how well the next click is predicted."""

from collections.abc import Iterator
from itertools import chain

from recommender.analysis.formats import share
from recommender.analysis.naming import AS_GIVEN, Naming
from recommender.analysis.report import Chart, Report, Statistics
from recommender.analysis.tables import Cell, Column, Formatted, Table, data_columns
from recommender.backtest.baselines import MARKOV, MULTI_STEP, POPULARITY, TF_IDF
from recommender.evaluation import ANONYMOUS_BLEND, AS_SHOWN, BLEND, Estimate, Evaluation, Suggestions

_LISTS = {
    AS_SHOWN: "Footpath's suggestions",
    POPULARITY: "The most visited pages (popularity)",
    TF_IDF: "Pages with similar words (TF-IDF)",
    MARKOV: "What others opened next (Markov)",
    MULTI_STEP: "Where others went in a few clicks (multi-step Markov)",
}
_METHODS = {BLEND: "Footpath, for a remembered visitor", ANONYMOUS_BLEND: "Footpath, for an anonymous visitor"}
_READ = "Holds a page that they went on to read"


def report(found: Evaluation, naming: Naming = AS_GIVEN) -> Report:
    notes = [
        f"Footpath learned from {found.training_views:,} older views, and was tried at {found.questions:,} steps of "
        f"{found.visitors:,} visitors' newer visits."
    ]
    if not found.crawled:
        notes.append("No page is known to be public, so all are taken to be, and menus cannot be told from content.")
    if (suggestions := found.suggestions) is None:
        finding = "Too few visitors went on to read a public content page, so the suggestions cannot be judged."
        return Report(finding, [_clicks(found), _statistics(found)], notes=notes, title="Accuracy")
    rates = {one.name: one.read_page for one in suggestions.lists}
    if TF_IDF not in rates:
        notes.append("TF-IDF is left out, because the crawl has found no text to compare.")
    ours, rival = rates[AS_SHOWN], _LISTS[suggestions.rival]
    return Report(
        "When an anonymous visitor read more, the suggestions held a page that they went on to read "
        f"{share(ours.value)} of the time ({_range(ours)}). That is {_verdict(suggestions.lead)} the best simple list, "
        f"{rival[0].lower()}{rival[1:]}, at {share(rates[suggestions.rival].value)}.",
        [_lists(suggestions), _clicks(found), _chart(rates), _statistics(found)],
        notes=notes,
        title="Accuracy",
    )


def _lists(suggestions: Suggestions) -> Table:
    return Table(
        "The list that visitors see",
        _columns("List", _READ),
        [[_LISTS[one.name], *_shares(one.read_page)] for one in suggestions.lists],
        f"Every list has up to {suggestions.length} public pages that the visit had not seen. A page counts if it is "
        "content, not in the menu, and among the next five that they opened. In brackets are 95% confidence intervals.",
    )


def _chart(rates: dict[str, Estimate]) -> Chart:
    hits = rates.values()
    errors = {"array": [hit.high - hit.value for hit in hits], "arrayminus": [hit.value - hit.low for hit in hits]}
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": ["Footpath" if name == AS_SHOWN else name for name in rates],
        "x": [hit.value for hit in hits],
        "error_x": {**errors, "color": "#888"},
    }
    layout = {"height": 260, "xaxis": {"tickformat": ".0%"}, "yaxis": {"autorange": "reversed", "ticksuffix": " "}}
    alt = "How often each list held a page that the visitor went on to read."
    return Chart(_READ, alt, {"data": [bars], "layout": layout})


def _clicks(found: Evaluation) -> Table:
    return Table(
        "Predicting the next click",
        _columns("Method", "Next click in its top 5"),
        [[_METHODS.get(one.name, one.name), *_shares(one.hit_at_5)] for one in found.methods],
        "This serves the recommend command and the grades on the map. Visitors are not shown these pages, since "
        "the likeliest click is often the menu.",
    )


def _statistics(found: Evaluation) -> Statistics:
    notes = [
        f"At the next click, the blend is {_verdict(found.lead)} the best simpler method, {found.rival}: "
        f"its lead in MRR@20 is {_lead(found.lead)}."
    ]
    if suggestions := found.suggestions:
        notes.insert(
            0,
            f"The suggestions' lead over {suggestions.rival} is {_lead(suggestions.lead)}, at the "
            f"{suggestions.questions:,} steps after which {suggestions.visitors:,} visitors read more.",
        )
    accuracy = Table(
        "Accuracy",
        _columns("Method", "hit@5", "MRR@20", "Coverage"),
        [[one.name, *_numbers(one.hit_at_5, one.mrr_at_20, one.coverage)] for one in found.methods],
        f"Coverage is the share of the {found.pages:,} known pages that reach some top 5.",
    )
    lists = Table(
        "Shown and likeliest pages",
        _columns("List", "Holds the next page", "Holds a page read later"),
        [[one.name, *_numbers(one.next_page, one.later_page)] for one in found.lists],
        "Later is two to five new pages on. Here every step and every page counts, menus and listings too.",
    )
    return Statistics(notes, [accuracy, lists])


def _verdict(lead: Estimate) -> str:
    return "better than" if lead.low > 0 else "worse than" if lead.high < 0 else "not clearly different from"


def _lead(lead: Estimate) -> str:
    return f"{lead.value:+.3f} ({lead.low:+.3f} to {lead.high:+.3f})"


def _range(estimate: Estimate) -> str:
    return f"{share(estimate.low)} to {share(estimate.high)}"


def _columns(first: str, *measures: str) -> list[Column]:
    each = ([Column(name, "prose"), *data_columns("number", f"{name} low", f"{name} high")] for name in measures)
    return [Column(first, "prose"), *chain.from_iterable(each)]


def _shares(one: Estimate) -> tuple[Cell, ...]:
    return Formatted(one.value, f"{share(one.value)} ({_range(one)})"), one.low, one.high


def _numbers(*estimates: Estimate) -> Iterator[Cell]:
    for one in estimates:
        yield from (Formatted(one.value, f"{one.value:.3f} ({one.low:.3f} to {one.high:.3f})"), one.low, one.high)
