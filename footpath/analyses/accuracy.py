"""The report of an evaluation: how good the suggestions are, and then how well the next click is predicted."""

from collections.abc import Iterator
from itertools import chain
from textwrap import wrap

from recommender.analysis.formats import counted, share
from recommender.analysis.naming import AS_GIVEN, Naming
from recommender.analysis.report import Chart, Report, Statistics
from recommender.analysis.tables import Cell, Column, Formatted, Table, data_columns
from recommender.backtest.baselines import MARKOV, MULTI_STEP, PEARSON, POPULARITY, TF_IDF
from recommender.evaluation import ANONYMOUS_BLEND, AS_SHOWN, BLEND, Estimate, Evaluation, Suggestions

_PLAIN_NAMES = {
    AS_SHOWN: "Footpath's suggestions",
    POPULARITY: "The most visited pages",
    TF_IDF: "Pages with similar words",
    MARKOV: "What others opened next",
    MULTI_STEP: "Where others went in a few clicks",
    PEARSON: "What visitors with similar tastes liked",
    BLEND: "Footpath, for a remembered visitor",
    ANONYMOUS_BLEND: "Footpath, for an anonymous visitor",
}
_READ = "Holds a page that they went on to read"


def report(found: Evaluation, naming: Naming = AS_GIVEN) -> Report:
    notes = [
        f"This is a test on past visits. Footpath learned from {counted(found.training_views, 'older view')}, and then "
        f"had to guess where {found.visitors:,} later visitors went, {found.questions:,} times in all."
    ]
    if not found.crawled:
        notes.append("The site has not been crawled, so every page is taken to be public, and menu pages count too.")
    if (suggestions := found.suggestions) is None:
        finding = (
            "Too few visitors went on to read a page that could be suggested, so the suggestions cannot be judged."
        )
        return Report(finding, [_clicks(found), _statistics(found)], notes=notes, title="Accuracy")
    rates = {one.name: one.read_page for one in suggestions.lists}
    if TF_IDF not in rates:
        notes.append("Pages with similar words are left out, because the crawl has found no text to compare.")
    ours, rival = rates[AS_SHOWN], _PLAIN_NAMES[suggestions.rival]
    return Report(
        "When an anonymous visitor read more, the suggestions held a page that they went on to read "
        f"{share(ours.value)} of the time (probably {_range(ours)}). That is {_verdict(suggestions.lead)} simply "
        f"listing {rival[0].lower()}{rival[1:]} ({share(rates[suggestions.rival].value)}), the best simple way.",
        [_lists(suggestions), _clicks(found), _chart(rates), _statistics(found)],
        notes=notes,
        title="Accuracy",
    )


def _lists(suggestions: Suggestions) -> Table:
    return Table(
        "The list that visitors see",
        _columns("List", _READ),
        [[_PLAIN_NAMES[one.name], *_shares(one.read_page)] for one in suggestions.lists],
        f"Footpath's list beside simple ways to make one. Each names up to {counted(suggestions.length, 'page')} that "
        "the visitor had not seen, and is right if one is among the next five that they opened. Menu pages and "
        "lists of pages do not count. The true figure is very likely within the brackets.",
    )


def _chart(rates: dict[str, Estimate]) -> Chart:
    hits = rates.values()
    errors = {"array": [hit.high - hit.value for hit in hits], "arrayminus": [hit.value - hit.low for hit in hits]}
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": ["Footpath" if name == AS_SHOWN else "\n".join(wrap(_PLAIN_NAMES[name], 18)) for name in rates],
        "x": [hit.value for hit in hits],
        "error_x": {**errors, "color": "#888"},
    }
    layout = {"height": 300, "xaxis": {"tickformat": ".0%"}, "yaxis": {"autorange": "reversed", "ticksuffix": " "}}
    alt = "How often each list held a page that the visitor went on to read."
    return Chart(_READ, alt, {"data": [bars], "layout": layout})


def _clicks(found: Evaluation) -> Table:
    return Table(
        "Predicting the next click",
        _columns("Method", "Next click in its top 5"),
        [[_PLAIN_NAMES.get(one.name, one.name), *_shares(one.hit_at_5)] for one in found.methods],
        "How often the very next page was among five guesses. The map and the recommend command use these guesses. "
        "They are not suggested to visitors, since the likeliest click is often the menu.",
    )


def _statistics(found: Evaluation) -> Statistics:
    notes = [
        f"At the next click, the blend is {_verdict(found.lead)} the best simpler method, {found.rival}: "
        f"its lead in MRR@20 is {_lead(found.lead)}.",
        "Ranges are 95% confidence intervals. "
        + " ".join(f"{_PLAIN_NAMES[name]}: {name}." for name in (POPULARITY, TF_IDF, MARKOV, MULTI_STEP, PEARSON)),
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
        f"Coverage is the share of the {counted(found.pages, 'known page')} that reach some top 5.",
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
