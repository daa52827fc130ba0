"""The tables that say what the numbers in a history's views stand for."""

from collections.abc import Hashable
from threading import Lock
from typing import NamedTuple

import numpy as np
import polars as pl
from cachetools import LRUCache

from footpath.dashboard.data.directory import Directory
from footpath.dashboard.data.numbering import Numbering, renumbered
from recommender.analysis.channels import with_channels
from recommender.arrays import Flags
from recommender.dimensions.targets import TargetPatterns
from recommender.urls import PathPatterns

# What a visit takes from its first view.
TRAITS = ("referrer", "campaign", "utm_source", "utm_medium", "device", "browser", "os", "language", "country")
SEPARATOR = " "  # between the sections that one view showed


class Matches:
    """Remembers which rows of a growing table a pattern matches, so that each row is tried once."""

    def __init__(self) -> None:
        self._found: LRUCache[Hashable, Flags] = LRUCache(256)
        self._lock = Lock()

    def of(self, key: Hashable, texts: pl.Series, pattern: PathPatterns | TargetPatterns) -> Flags:
        with self._lock:
            found = self._found.get(key, np.zeros(0, bool))
            new = np.fromiter((text in pattern for text in texts.slice(len(found))), bool)
            found = self._found[key] = np.concatenate([found, new])
            return found[: len(texts)]


class Legend(NamedTuple):
    """In each table, a row's place is its number."""

    people: pl.DataFrame  # `visitor`
    pages: pl.DataFrame  # `url`, never an alias
    traits: pl.DataFrame  # TRAITS, `source` and `channel`
    actions: pl.DataFrame  # `kind` (the field of `View`: clicks, targets, events or search) and `name`
    sections: pl.DataFrame  # `names`, joined by SEPARATOR
    arms: pl.DataFrame  # `holdout` and `held_out`
    matches: Matches

    def urls(self, pages: pl.Series) -> pl.Series:
        return self.pages["url"].gather(pages)


class Numberer:
    """Numbers what views hold, as they are read."""

    def __init__(self, directory: Directory) -> None:
        self.directory = directory
        self.people = Numbering({"visitor": pl.UInt64})
        self.traits = Numbering(dict.fromkeys(TRAITS, pl.String), with_channels)
        self.actions = Numbering({"kind": pl.String, "name": pl.String})
        self.sections = Numbering({"names": pl.String})
        self.arms = Numbering({"holdout": pl.Float64, "held_out": pl.Boolean})
        self._pages = Numbering({"url": pl.String})
        self._aliases: dict[str, str] = {}
        self._matches = Matches()

    def pages(self, urls: pl.Series) -> pl.Series:
        distinct = urls.drop_nulls().unique(maintain_order=True)
        aliases = self.directory.aliases(distinct)
        self._aliases |= aliases
        return renumbered(urls, distinct, self._pages.of_values(distinct.replace(aliases) if aliases else distinct))

    def actions_of(self, kind: str, names: pl.Series) -> pl.Series:
        distinct = names.drop_nulls().unique(maintain_order=True).to_frame("name")
        return renumbered(names, distinct["name"], self.actions.of_rows(distinct.with_columns(kind=pl.lit(kind))))

    def agrees_with(self, directory: Directory) -> bool:
        """Tell whether another catalog would have merged the pages so far in the same way."""
        return directory.aliases([*self._pages.table["url"], *self._aliases]) == self._aliases

    def names(self) -> Legend:
        tables = self.people.table, self._pages.table, self.traits.table, self.actions.table, self.sections.table
        return Legend(*tables, self.arms.table, self._matches)
