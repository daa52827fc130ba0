"""Writes Footpath's health in Prometheus's text format."""

from collections.abc import Iterator

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from footpath.dashboard.data.vitals import SiteVitals, Vitals
from recommender.store.heartbeats import Heartbeat

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4
_WORKER = ("role", "host", "pid")


def metrics(vitals: Vitals) -> bytes:
    return generate_latest(_Reading(vitals))


class _Reading(Collector):
    def __init__(self, vitals: Vitals) -> None:
        self._vitals = vitals

    def collect(self) -> Iterator[Metric]:
        vitals = self._vitals
        yield GaugeMetricFamily("footpath_redis_up", "Whether Redis answers.", int(vitals.redis_up))
        if vitals.memory is not None:
            yield GaugeMetricFamily("footpath_redis_memory_bytes", "The memory that Redis uses.", vitals.memory)
            yield GaugeMetricFamily("footpath_redis_max_memory_bytes", "Its limit; 0 is none.", vitals.max_memory)
        if vitals.redis_up:
            yield from _of_workers(vitals.workers)
            yield from _of_sites(vitals.sites)


def _of_workers(workers: list[Heartbeat]) -> Iterator[Metric]:
    alive = GaugeMetricFamily("footpath_workers", "Processes heard from lately.", labels=["role"])
    for role in sorted({"proxy", "learner", *(worker.role for worker in workers)}):
        alive.add_metric([role], sum(worker.role == role for worker in workers))
    started = GaugeMetricFamily("footpath_worker_start_time_seconds", "When the process started.", labels=_WORKER)
    counts = {
        name: CounterMetricFamily(f"footpath_{name}", "A total since the process started.", labels=_WORKER)
        for name in sorted({name for worker in workers for name in worker.counts})
    }
    levels = {
        name: GaugeMetricFamily(f"footpath_{name}", "As of the process's last heartbeat.", labels=_WORKER)
        for name in sorted({name for worker in workers for name in worker.levels})
    }
    for worker in workers:
        labels = [worker.role, worker.host, str(worker.pid)]
        started.add_metric(labels, worker.started)
        for name, count in worker.counts.items():
            counts[name].add_metric(labels, count)
        for name, level in worker.levels.items():
            levels[name].add_metric(labels, level)
    yield from (alive, started, *counts.values(), *levels.values())


def _of_sites(sites: dict[str, SiteVitals]) -> Iterator[Metric]:
    age = GaugeMetricFamily("footpath_snapshot_age_seconds", "Since the last was published.", labels=["site"])
    pages = GaugeMetricFamily("footpath_crawl_pages", "The catalog's pages.", labels=["site", "state"])
    refused = GaugeMetricFamily("footpath_crawl_refused_pages", "Pages not public.", labels=["site", "reason"])
    stuck = GaugeMetricFamily("footpath_crawl_stuck", "Whether the crawl cannot go on.", labels=["site"])
    skipped = CounterMetricFamily("footpath_skipped_pages", "Pages served with no tracker.", labels=["site", "reason"])
    for name, site in sites.items():
        if site.snapshot_age is not None:
            age.add_metric([name], site.snapshot_age)
        if crawl := site.crawl:
            stuck.add_metric([name], int(bool(crawl.problem)))
            for state, count in (("public", crawl.public), ("waiting", crawl.waiting), ("failing", crawl.failing)):
                pages.add_metric([name, state], count)
            for reason, count in crawl.refusals.items():
                refused.add_metric([name, reason], count)
        for reason, count in site.skipped.items():
            skipped.add_metric([name, reason], count)
    yield from (age, pages, refused, stuck, skipped)
