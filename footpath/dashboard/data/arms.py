"""Counts the holdout's groups. A visitor stays in the experiment and the group of their first view in one."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from footpath.dashboard.data.reaching import GoalTest
from footpath.dashboard.data.selection import Portion, Selection
from recommender.analysis.lift import READ_MS, Arm
from recommender.arrays import Flags, Ints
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

    def follow(portion: Portion) -> tuple[Ints, Ints]:
        """Note what visitors did, and return the people who saw each page, by a number for the group and the page."""
        period, inside = portion.period, portion.period.views["arm"].is_not_null()
        views = replace(portion, rows=inside).views("visit", "person", "arm", "page", "active_ms")
        firsts = views.filter(changes("person"))
        firsts = firsts.filter(arm[firsts["person"].to_numpy()] == _NONE)
        new = firsts["person"].to_numpy()
        arm[new], first_page[new] = firsts["arm"].to_numpy(), firsts["page"].to_numpy()
        admitted[new] = portion.admitted[firsts["visit"].to_numpy()]
        person, page = views["person"].to_numpy(), views["page"].to_numpy()
        own = arm.take(person)
        counts = admitted.take(person) & (shares.take(views["arm"].to_numpy()) == shares.take(own))
        read = (views["active_ms"] >= READ_MS).fill_null(False).to_numpy() & (page != first_page.take(person))
        read_on[person[counts & read]] = True
        rows = np.flatnonzero(inside.to_numpy())
        for flags, goal in zip(reached, goals.values(), strict=True):
            hit = np.isin(rows, goal.moments(period) // 2, kind="table")
            flags[person[counts & hit]] = True
        return (own.astype(np.int64) * names.pages.height + page)[counts], person[counts]

    portions = (portion for portion in selection.portions if portion.period.views["arm"].count())
    seen = selection.visitors(map(follow, portions), names.arms.height * names.pages.height)
    pages_of = seen.reshape(names.arms.height, names.pages.height).sum(axis=1).tolist()
    visitors = np.bincount(arm[admitted], minlength=names.arms.height).tolist()

    def groups(succeeded: Flags) -> list[Arm]:
        successes = np.bincount(arm[succeeded], minlength=names.arms.height)
        found = [
            Arm(share, held_out, visitors[number], int(successes[number]), pages_of[number] / visitors[number])
            for number, (share, held_out) in enumerate(names.arms.rows())
            if visitors[number]
        ]
        return sorted(found, key=lambda one: (one.share, one.held_out))

    return groups(read_on), {name: groups(flags) for name, flags in zip(goals, reached, strict=True)}
