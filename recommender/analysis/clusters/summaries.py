"""Describes each cluster: its typical path, and what sets it apart from the other trails."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec import Struct

from recommender.analysis.clusters.angles import Paths
from recommender.analysis.source import NO_LINK, TrailSet
from recommender.arrays import Floats, Ints

MOST_MARKS = 3
LEAST_LEAD = 0.15  # of a share inside the cluster over the share outside
LEAST_ERRORS = 3.5  # standard errors, for a feature of the visit: many are tried, and none took part in clustering


class Route(Struct, frozen=True):
    states: list[str]
    links: list[str | None]  # for each hop, the link's id where several lead the same way


class Mark(Struct, frozen=True):
    """A sub-path or a feature's value that sets a cluster apart, with its share inside and outside the cluster."""

    inside: float
    outside: float
    route: Route | None = None
    feature: str | None = None
    value: str | None = None


class Cluster(Struct, frozen=True):
    size: int
    share: float
    typical: Route  # the member with the smallest angle to the cluster's centre
    cohesion: float  # the mean cosine of two members
    median_steps: float
    median_seconds: float | None
    marks: list[Mark]


def summaries(trails: TrailSet, paths: Paths, labels: Ints, count: int) -> Iterator[Cluster]:
    """Describe the clusters with labels below `count`."""
    having = np.bincount(paths.vectors.indices)
    lengths, seconds, features = trails.lengths, _trail_seconds(trails), _features(trails)
    for label in range(count):
        members = np.flatnonzero(labels == label)
        size, others = len(members), max(len(labels) - len(members), 1)
        rows = paths.vectors[members]
        centre = rows.sum(axis=0)
        closeness = rows @ centre - rows.power(2).sum(axis=1)
        typical = members[closeness.argmax()]

        inside = np.bincount(rows.indices, minlength=len(having))
        marks = list(islice(_route_marks(trails, paths, inside / size, (having - inside) / others), MOST_MARKS))
        for name, values, codes in features:
            everywhere, here = np.bincount(codes), np.bincount(codes[members], minlength=len(values))
            shares = here / size, (everywhere - here) / others
            lead, overall = shares[0] - shares[1], everywhere / len(labels)
            error = np.sqrt(overall * (1 - overall) * (1 / size + 1 / others))
            if lead[best := lead.argmax()] >= max(LEAST_LEAD, LEAST_ERRORS * error[best]):
                marks.append(Mark(float(shares[0][best]), float(shares[1][best]), feature=name, value=values[best]))
        timed = seconds[members][~np.isnan(seconds[members])]
        yield Cluster(
            size,
            size / len(labels),
            _route(trails, paths, trails.starts[typical], trails.starts[typical + 1]),
            float(closeness.sum() / (size * (size - 1))) if size > 1 else 1.0,
            float(np.median(lengths[members])),
            float(np.median(timed)) if len(timed) else None,
            marks if size < len(labels) else [],
        )


def _route_marks(trails: TrailSet, paths: Paths, inside: Floats, outside: Floats) -> Iterator[Mark]:
    """Yield the sub-paths that are most over-represented in a cluster. Each must add a state to those before."""
    lead = inside - outside
    leading = np.flatnonzero(lead >= LEAST_LEAD)
    seen: set[str] = set()
    for column in leading[np.argsort(-lead[leading], kind="stable")]:
        route = _route(trails, paths, paths.ends[column] - paths.hops[column], paths.ends[column] + 1)
        if not seen.issuperset(route.states):
            seen.update(route.states)
            yield Mark(float(inside[column]), float(outside[column]), route)


def _route(trails: TrailSet, paths: Paths, start: int, end: int) -> Route:
    return Route(
        [trails.names[state] for state in trails.states[start:end].tolist()],
        [
            None if link == NO_LINK else trails.link_ids[link] if trails.link_ids else str(link)
            for link in paths.links[start + 1 : end].tolist()
        ],
    )


def _trail_seconds(trails: TrailSet) -> Floats:
    if trails.seconds is None:
        return np.full(len(trails), np.nan)
    firsts = trails.starts[:-1]
    timed = np.logical_or.reduceat(~np.isnan(trails.seconds), firsts)
    return np.where(timed, np.add.reduceat(np.nan_to_num(trails.seconds), firsts), np.nan)


def _features(trails: TrailSet) -> list[tuple[str, list[str], Ints]]:
    """Return each feature's name, its values, and the index of each trail's value."""
    columns = [] if trails.features is None else trails.features.get_columns()
    texts = (column.cast(str).fill_null("(none)") for column in columns if not column.dtype.is_nested())
    return [(text.name, text.unique().sort().to_list(), text.rank("dense").to_numpy() - 1) for text in texts]
