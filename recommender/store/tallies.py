"""Counts of the pages that the proxy could not give the tracker, by reason."""

from collections.abc import Mapping

from recommender.store.redis.connection import SiteStore


def add_skipped(site: SiteStore, counts: Mapping[str, int]) -> None:
    for reason, count in counts.items():
        site.redis.hincrby(site.key("skipped"), reason, count)


def skipped(site: SiteStore) -> dict[str, int]:
    return {reason.decode(): int(count) for reason, count in site.redis.hgetall(site.key("skipped")).items()}
