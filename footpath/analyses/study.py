"""Each analysis from start to end, as its command and its dashboard job both run it."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from footpath.analyses.reports import AnalysisResult
from footpath.analyses.sources import StoredSite, TrailSource
from recommender.analysis.formats import counted
from recommender.analysis.source import Progress, TrailSet
from recommender.errors import FootpathError

if TYPE_CHECKING:
    from scipy.sparse import coo_array

    from recommender.analysis.hypotheses import Groups
    from recommender.analysis.order import Memory

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Study:
    """The choices that all analyses share. Each method passes its `options` on to the `analyze_*` function."""

    source: TrailSource
    topics: str | None = None
    drop_unmapped: bool = False
    min_length: int | None = None  # None leaves it to the analysis
    seed: int = 0
    progress: Progress | None = None

    def order(self, history: Sequence[str] | None = None, **options: Any) -> "Memory":
        """Study the trails' memory. Where the pages are URLs and no topics were asked for, study topics too."""
        from recommender.analysis.order import analyze_order

        trails = self._trails()
        found = analyze_order(trails, history=history, seed=self.seed, progress=self.progress, **options)
        if self.topics is None and all(page.startswith(("/", "http://", "https://")) for page in trails.names):
            # Nobody asked for topics, so a site with only one is no error.
            with contextlib.suppress(FootpathError):
                coarse = replace(self, topics="rules" if self.source.settings.topics else "folder")
                return msgspec.structs.replace(found, topics=coarse.order(**options))
        return found

    def clusters(self, **options: Any) -> AnalysisResult:
        from recommender.analysis.clusters import analyze_clusters

        return analyze_clusters(self._trails(usual_length=2), seed=self.seed, progress=self.progress, **options)

    def subgroups(self, **options: Any) -> AnalysisResult:
        from recommender.analysis.subgroups import analyze_subgroups

        return analyze_subgroups(self._trails(), seed=self.seed, progress=self.progress, **options)

    def hypotheses(
        self, files: Sequence[Path] = (), links: Path | None = None, by: str | None = None, **options: Any
    ) -> AnalysisResult:
        """Compare hypotheses. `files` hold the user's own, `links` replaces the crawl's, and `by` groups the steps."""
        from recommender.analysis.hypotheses import Hypothesis, Matrix, SiteFacts, analyze_hypotheses
        from recommender.analysis.hypotheses.files import read_functions

        trails = self._trails()
        site = self.source.facts(trails) if isinstance(self.source, StoredSite) else SiteFacts()
        if links is not None:
            if trails.unit != "page":
                raise FootpathError("--links joins pages, and these trails are of topics. Give it as a --hypothesis.")
            site = site._replace(links=_weights(links, trails))
        own: list[Hypothesis] = []
        for path in files:
            if path.suffix.lower() == ".py":
                own += read_functions(path, trails.names)
            else:
                own.append(Matrix(Path(path.name.removesuffix(".gz")).stem, _weights(path, trails)))
        groups = None if by is None else _groups(by, trails)
        return analyze_hypotheses(
            trails, own, site=site, groups=groups, seed=self.seed, progress=self.progress, **options
        )

    def accuracy(self) -> AnalysisResult:
        assert isinstance(self.source, StoredSite)
        return self.source.evaluate(self.progress)

    def _trails(self, usual_length: int = 1) -> TrailSet:
        min_length = self.min_length or usual_length
        trails = self.source.trails(self.topics, drop_unmapped=self.drop_unmapped, min_length=min_length)
        if not len(trails) and self.min_length:
            raise FootpathError(
                f"Too little data: no trail has {counted(min_length, 'step')} or more. Lower --min-length."
            )
        return trails


def _weights(path: Path, trails: TrailSet) -> "coo_array":
    from recommender.analysis.hypotheses.files import read_weights

    matrix, unknown = read_weights(path, trails.names)
    if unknown:
        logger.warning("%s: ignoring names in no trail: %s, such as %r.", path, f"{len(unknown):,}", unknown[0])
    return matrix


def _groups(by: str, trails: TrailSet) -> "Groups":
    from recommender.analysis.hypotheses import Groups
    from recommender.analysis.subgroups.features import features_of

    if not by.isdecimal():
        [feature] = features_of(trails, [by])
        return Groups.of_trails([f"{by} = {value}" for value in feature.values], feature.codes)
    if int(by) < 2:
        raise FootpathError("No step comes before step 1. Give --by 2 or more, or a feature.")
    return Groups.at_step(int(by))
