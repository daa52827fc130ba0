"""Numbers the names in a file, of which there may be only so many."""

from collections.abc import Iterable

import numpy as np

from recommender.arrays import Ints
from recommender.errors import FootpathError

MAX_NAMES = 2_000_000
_MAX_CHARACTERS = 100_000_000


class Names(dict[str, int]):
    """Gives a name the next number when it is first looked up."""

    _characters = 0

    def __missing__(self, name: str) -> int:
        self._characters += len(name)
        if len(self) >= MAX_NAMES or self._characters > _MAX_CHARACTERS:
            raise FootpathError(
                f"It has more than {MAX_NAMES:,} different names, or {_MAX_CHARACTERS:,} characters of them. "
                "Give a part of it."
            )
        number = self[name] = len(self)
        return number

    def numbers(self, names: Iterable[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, names), np.int32)
