"""Splits lines into trails, a batch at a time, by the separators that the whole file shows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from recommender.analysis.source import TrailSet, numbered
from recommender.arrays import Flags, Ints
from recommender.errors import FootpathError
from recommender.files import tables
from recommender.files.cells import Names
from recommender.files.text import Lines, spooled, without_remarks

BACK = "<"
MAX_STEPS = 50_000_000
_SEPARATORS = "\t;, "  # between steps; one may be part of the names in a file that uses an earlier one
_ARROW = re.compile(r"(?:(?<! ) ++)?(?:(?<!-)-++>|→) *| > ")


def trails_of(texts: Iterable[str]) -> tuple[TrailSet, Flags]:
    """Read batches of lines. Return the trails, and for each line whether it holds one."""
    # Most lines of a large file repeat another, and are split only once in each batch.
    repeats, count = [], 0  # for each batch, which of its distinct lines each line is
    with spooled() as distinct:
        for text in texts:
            numbers, firsts = numbered(text.split("\n"))
            repeats.append(numbers.astype(np.min_scalar_type(len(firsts))))
            count = check_steps(count + len(numbers))
            text = "\n".join(map(str.strip, without_remarks(firsts)))
            distinct.add(_ARROW.sub("\t", text) if ">" in text or "→" in text else text)
        return _trails(repeats, distinct)


def _trails(repeats: list[Ints], distinct: Lines) -> tuple[TrailSet, Flags]:
    names, count = Names(), 0
    states, lengths = [], []
    for numbers, rows in zip(repeats, _Splitter(distinct).batches(), strict=True):
        rows = [_with_back_steps(row) if BACK in row else row for row in rows]
        steps = names.numbers(chain.from_iterable(rows))
        sizes = np.fromiter(map(len, rows), np.int32, len(rows))
        own = sizes[numbers]
        count = check_steps(count + int(own.sum()))
        states.append(steps[(sizes.cumsum()[numbers] - own.cumsum()).repeat(own) + np.arange(own.sum())])
        lengths.append(own)
    return joined(states, lengths, names)


def joined(states: Sequence[Ints], lengths: Sequence[Ints], names: Names) -> tuple[TrailSet, Flags]:
    """Join batches of steps, and of the lengths of their lines, into what `trails_of` returns."""
    filled = np.concatenate([np.empty(0, bool), *(own > 0 for own in lengths)])
    starts = np.concatenate([[0], *(own[own > 0] for own in lengths)])
    return TrailSet(np.concatenate([np.empty(0, np.int32), *states]), starts.cumsum(out=starts), list(names)), filled


def check_steps(count: int) -> int:
    if count > MAX_STEPS:
        raise FootpathError(f"It has more than {MAX_STEPS:,} steps or lines. Give a part of it.")
    return count


class _Splitter:
    """Splits each line into the names of its steps.

    The file's main separator always splits. Another one splits too, unless it occurs between the main ones, where it
    must be part of a name.
    """

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        # A spreadsheet with one trail to a cell quotes the whole line.
        self._quotes_lines = True
        for text in lines.texts():
            if '"' in text:
                tables.check_quotes(text.split("\n"))
                self._quotes_lines &= not re.search(r'"[\t;, ]|[\t;, ]"', text)

    def _texts(self) -> Iterator[str]:
        for text in self._lines.texts():
            yield re.sub(r'(?m)^"([^"\n]*)"$', r"\1", text) if self._quotes_lines and '"' in text else text

    def batches(self) -> Iterator[list[list[str]]]:
        marks = {mark for text in self._texts() for mark in _SEPARATORS + '"' if mark in text}
        if marks <= {" "} or not any(re.search(r"[^\d\s;,]", text) for text in self._texts()):
            for text in self._texts():
                yield [line.split() for line in text.replace(";", " ").replace(",", " ").split("\n")]
            return

        present = "".join(separator for separator in _SEPARATORS if separator in marks) or " "
        lines = (line.rstrip(_SEPARATORS) for text in self._texts() for line in text.split("\n"))
        main = tables.delimiter_of(lines, present) if len(present) > 1 else present
        others, known = self._other_separators(main, present.replace(main, ""))
        for rows in self._rows(main):
            # Names that stand alone on a line keep their spaces, unless the parts are names themselves.
            for at, row in enumerate(rows if others else ()):
                if len(row) == 1:
                    parts = [part for part in re.split(f"[{others}]", row[0]) if part]
                    if others != " " or any(part in known for part in parts):
                        rows[at] = parts
            yield rows

    def _rows(self, separator: str) -> Iterator[list[list[str]]]:
        for text in self._texts():
            yield [list(filter(None, tables.cells(line, separator))) for line in text.split("\n")]

    def _other_separators(self, main: str, others: str) -> tuple[str, Names]:
        """Return those of `others` that are in no name between main separators, and these names."""
        known = Names()
        for rows in self._rows(main) if others else ():
            names = {name for row in rows if len(row) > 1 for name in row}
            text = "".join(names)
            if not (others := "".join(separator for separator in others if separator not in text)):
                break
            known.numbers(names)
        return others, known


def _with_back_steps(steps: list[str]) -> list[str]:
    """Replace each `<` by the page that a browser's Back button returns to."""
    trail: list[str] = []
    stack: list[str] = []
    for step in steps:
        if step != BACK:
            stack.append(step)
        elif len(stack) > 1:
            stack.pop()
        else:
            continue
        trail.append(stack[-1])
    return trail
