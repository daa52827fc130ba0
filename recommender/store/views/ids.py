"""View ids that are hashes of content. Polars's own hash will not do, as it may change between versions."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

type _Words = NDArray[np.uint64]


def derived(*columns: pl.Series) -> pl.Series:
    """16 bytes for each row of these integer columns."""
    high, low = np.full(len(columns[0]), 1, np.uint64), np.full(len(columns[0]), 2, np.uint64)
    for column in columns:
        high = _mixed(high ^ column.to_numpy().astype(np.uint64)) + low
        low = _mixed(low ^ high)
    return pl.Series("view", np.column_stack([high, low]).astype(">u8").view("V16").ravel().tolist(), pl.Binary)


def following(ids: pl.Series, numbers: pl.Series) -> pl.Series:
    """Derive a new id from each id and number."""
    words = np.frombuffer(b"".join(ids.to_list()), ">u8").astype(np.uint64)
    return derived(pl.Series(words[::2]), pl.Series(words[1::2]), numbers)


def _mixed(words: _Words) -> _Words:
    """The finaliser of SplitMix64."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))
