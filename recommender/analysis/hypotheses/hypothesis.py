"""The interface of a hypothesis, its general forms (a matrix, a function, a mix), and walks drawn from one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy import sparse

from recommender.analysis.sequence.model import END
from recommender.arrays import Floats, Ints
from recommender.content.matrices import entries
from recommender.errors import FootpathError

MAX_BELIEFS = 20_000_000


class Histories(NamedTuple):
    """Prefixes of trails. Number i is `states[begins[i]:ends[i]]`, from trail `trails[i]`, and none is empty."""

    states: Ints
    begins: Ints
    ends: Ints
    trails: Ints

    @classmethod
    def before_steps(cls, states: Ints, starts: Ints, trails: Ints) -> Self:
        """Return the prefix before each step of these trails."""
        steps = starts[trails + 1] - starts[trails] - 1
        owners = np.repeat(trails, steps)
        lengths = np.arange(len(owners)) - np.repeat(steps.cumsum() - steps, steps) + 1
        return cls(states, starts[owners], starts[owners] + lengths, owners)

    @property
    def pages(self) -> Ints:
        """The last page of each history."""
        return self.states[self.ends - 1]

    @property
    def targets(self) -> Ints:
        """The page that followed each history. It is for scoring: a hypothesis must not use it."""
        return self.states[self.ends]

    @property
    def lengths(self) -> Ints:
        return self.ends - self.begins

    def only(self, chosen: Ints) -> "Histories":
        return Histories(self.states, self.begins[chosen], self.ends[chosen], self.trails[chosen])


class Beliefs(NamedTuple):
    """The next page's probabilities for each history, as a row of a table. An empty row means a random page.

    Histories share rows, which is what keeps "popular pages" or "same section" from being pages x pages.
    """

    table: sparse.csr_array
    rows: Ints

    def chances(self, targets: Ints) -> Floats:
        table, rows = self
        return np.where(np.diff(table.indptr)[rows] == 0, 1 / table.shape[1], entries(table, rows, targets))

    def draw(self, rng: np.random.Generator) -> Ints:
        pages = rng.integers(self.table.shape[1], size=len(self.rows))
        first, after = self.table.indptr[self.rows], self.table.indptr[self.rows + 1]
        held = after > first
        first, after = first[held], after[held]
        totals = np.concatenate(([0], self.table.data.cumsum()))
        drawn = np.searchsorted(totals, totals[first] + rng.random(len(first)), "right") - 1
        pages[held] = self.table.indices[np.minimum(drawn, after - 1)]
        return pages


class Hypothesis(Protocol):
    """A named belief about how visitors choose the next page."""

    @property
    def name(self) -> str: ...

    def beliefs(self, histories: Histories) -> Beliefs:
        """Return the probabilities of the next page after each history."""


def table_of(weights: sparse.sparray | Floats) -> sparse.csr_array:
    """Scale each row of weights to a sum of 1."""
    table = sparse.csr_array(weights, dtype=float, copy=True)
    if not (np.isfinite(table.data) & (table.data >= 0)).all():
        raise FootpathError("A hypothesis has a weight that is negative or not finite. Give weights of 0 or more.")
    table.sum_duplicates()
    table.eliminate_zeros()
    table.data /= np.repeat(table.sum(axis=1), np.diff(table.indptr))
    return table


class Matrix:
    """A hypothesis given as weights from each page to each page. With `rows`, page i uses row `rows[i]`."""

    def __init__(self, name: str, weights: sparse.sparray | Floats, rows: Ints | None = None) -> None:
        self.name = name
        self._table = table_of(weights)
        self._rows = np.arange(self._table.shape[0]) if rows is None else rows

    def beliefs(self, histories: Histories) -> Beliefs:
        return Beliefs(self._table, self._rows[histories.pages])


class Function:
    """A hypothesis given as a function, `believe`, which is called with the names of the pages so far.

    It returns the next page, several pages, a mapping from pages to weights, or None for any page at random. Pages
    that are in no trail are ignored.
    """

    def __init__(self, name: str, believe: Callable[[list[str]], object], names: Sequence[str]) -> None:
        self.name = name
        self._believe = believe
        self._names = np.array(names, object)
        self._numbers = {page: number for number, page in enumerate(names)}

    def beliefs(self, histories: Histories) -> Beliefs:
        answers: dict[tuple[tuple[object, float], ...], int] = {}
        rows, size = [], 0
        for begin, end in zip(histories.begins.tolist(), histories.ends.tolist(), strict=True):
            answer = self._ask(self._names[histories.states[begin:end]].tolist())
            known = len(answers)
            rows.append(answers.setdefault(answer, known))
            size += len(answer) if rows[-1] == known else 0
            if size > MAX_BELIEFS // 4:
                raise FootpathError(f"{self.name} names too many pages. Return only the likely ones, or use a matrix.")
        cells = [
            (row, self._numbers[page], weight)
            for row, answer in enumerate(answers)
            for page, weight in answer
            if page in self._numbers
        ]
        row, column, weights = np.array(cells).reshape(-1, 3).T
        shape = len(answers), len(self._names)
        table = sparse.coo_array((weights, (row.astype(int), column.astype(int))), shape=shape)
        return Beliefs(table_of(table), np.array(rows, int))

    def _ask(self, history: list[str]) -> tuple[tuple[object, float], ...]:
        page = history[-1]
        try:
            answer = self._believe(history)
            if isinstance(answer, Mapping):
                pairs = tuple((target, float(weight)) for target, weight in answer.items())
            else:
                several = isinstance(answer, Iterable) and not isinstance(answer, str)
                targets = answer if several else [] if answer is None else [answer]
                pairs = tuple((target, 1.0) for target in targets)  # type: ignore[attr-defined]
        except Exception as error:
            raise FootpathError(f"{self.name} failed at page {page!r} with {error!r}. Correct it.") from error
        if pairs and not isinstance(pairs[0][0], str):
            raise FootpathError(f"{self.name} returned {pairs[0][0]!r}. Return the names of pages, as text.")
        return pairs


class Groups(NamedTuple):
    """A division of steps into groups. `of` gives each history's index in `names`."""

    names: list[str]
    of: Callable[[Histories], Ints]

    @classmethod
    def at_step(cls, step: int) -> Self:
        """Divide into the steps before `step` and the rest. Step 1 leads to a trail's second page."""
        early = "step 1" if step == 2 else f"steps 1 to {step - 1}"
        return cls([early, f"step {step} on"], lambda histories: (histories.lengths >= step).astype(int))

    @classmethod
    def of_trails(cls, names: list[str], groups: Ints) -> Self:
        return cls(names, lambda histories: groups[histories.trails])


@dataclass(frozen=True)
class Mixed:
    """A hypothesis under which each group of steps follows a hypothesis of its own."""

    name: str
    groups: Groups
    parts: Sequence[Hypothesis]

    def beliefs(self, histories: Histories) -> Beliefs:
        groups = self.groups.of(histories)
        tables, rows, height = [], np.empty(len(groups), int), 0
        for part in {id(part): part for part in self.parts}.values():
            chosen = np.isin(groups, [group for group, other in enumerate(self.parts) if other is part]).nonzero()[0]
            table, own_rows = part.beliefs(histories.only(chosen))
            tables.append(table)
            rows[chosen] = own_rows + height
            height += table.shape[0]
        return Beliefs(sparse.vstack(tables, "csr"), rows)


def draw_walks(hypothesis: Hypothesis, like: Ints, trails: Ints, rng: np.random.Generator) -> Ints:
    """Draw walks with the same first pages and lengths as `like`, so that only their choices differ."""
    walks = np.full(like.shape, END, np.int32)
    walks[:, 0] = like[:, 0]
    for length in range(1, like.shape[1]):
        going = (like[:, length] != END).nonzero()[0]
        begins = going * like.shape[1]
        histories = Histories(walks.ravel(), begins, begins + length, trails[going])
        walks[going, length] = hypothesis.beliefs(histories).draw(rng)
    return walks
