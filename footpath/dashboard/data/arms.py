"""Counts the holdout's groups. A visitor stays in the experiment and the group of their first view in one."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from footpath.dashboard.data.reaching import GoalTest
from footpath.dashboard.data.selection import Selection
from recommender.analysis.lift import READ_MS, Arm
from recommender.arrays import Flags
from recommender.trails import changes

_NONE = -1


def arms(selection: Selection, goals: Mapping[str, GoalTest]) -> tuple[list[Arm], dict[str, list[Arm]]]:
    """Return the groups with those who read on, and with those who reached each goal.

    `selection` covers all of time. Its filters choose visitors by their first visit in an experiment.
    """
    names = selection.history.names
    shares = np.append(names.arms["holdout"].to_numpy(), np.nan)
    arm, first_page = np.full((2, names.people.height), _NONE, np.int32)
    admitted, read_on, *reached = np.zeros((2 + len(goals), names.people.height), bool)
    pairs = []
    for piece in selection.pieces:
        period, inside = piece.period, piece.period.views["arm"].is_not_null()
        if not inside.any():
            continue
        views = period.views.select("visit", "arm", "page", "active_ms", rows=inside)
        views = views.with_columns(person=period.visits["person"].gather(views["visit"]))
        firsts = views.filter(changes("person"))
        firsts = firsts.filter(arm[firsts["person"].to_numpy()] == _NONE)
        new = firsts["person"].to_numpy()
        arm[new], first_page[new] = firsts["arm"].to_numpy(), firsts["page"].to_numpy()
        admitted[new] = piece.admitted[firsts["visit"].to_numpy()]
        person, page = views["person"].to_numpy(), views["page"].to_numpy()
        counts = admitted[person] & (shares[views["arm"].to_numpy()] == shares[arm[person]])
        read = (views["active_ms"] >= READ_MS).fill_null(False).to_numpy() & (page != first_page[person])
        read_on[person[counts & read]] = True
        for flags, goal in zip(reached, goals.values(), strict=True):
            hit = np.zeros(period.views.height, bool)
            hit[goal.moments(period) // 2] = True
            flags[person[counts & hit[inside.to_numpy()]]] = True
        pairs.append(np.unique(person[counts].astype(np.int64) << 32 | page[counts]))
    seen = np.concatenate([np.zeros(0, np.int64), *pairs])
    pairs.clear()
    seen.sort()
    distinct = np.append(np.ones(len(seen[:1]), bool), seen[1:] != seen[:-1])
    seen >>= 32
    pages = pl.Series(arm[seen][distinct]).value_counts()
    pages_of, visitors = dict(pages.rows()), np.bincount(arm[admitted], minlength=names.arms.height)

    def groups(succeeded: Flags) -> list[Arm]:
        successes = np.bincount(arm[succeeded], minlength=names.arms.height)
        found = [
            Arm(share, held_out, int(visitors[number]), int(successes[number]), pages_of[number] / visitors[number])
            for number, (share, held_out) in enumerate(names.arms.rows())
            if visitors[number]
        ]
        return sorted(found, key=lambda one: (one.share, one.held_out))

    return groups(read_on), {name: groups(flags) for name, flags in zip(goals, reached, strict=True)}
