"""Writes Footpath's health in Prometheus's text format."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from footpath.dashboard.data.vitals import Vitals

type _Sample = tuple[str, str, float | None, dict[str, str]]  # name, help, value and labels


@dataclass
class VitalsCollector(Collector):
    vitals: Vitals

    def collect(self) -> Iterator[Metric]:
        families: dict[str, CounterMetricFamily | GaugeMetricFamily] = {}
        for name, meaning, value, labels in _samples(self.vitals):
            if value is not None:
                kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
                family = families.setdefault(name, kind(f"footpath_{name}", meaning, labels=list(labels)))
                family.add_metric(list(labels.values()), value)
        yield from families.values()


def _samples(vitals: Vitals) -> Iterator[_Sample]:
    yield "redis_up", "Whether Redis answers.", int(vitals.redis_up), {}
    if not vitals.redis_up:
        return
    if vitals.memory is not None:
        yield "redis_memory_bytes", "The memory that Redis uses.", vitals.memory, {}
        yield "redis_max_memory_bytes", "Its limit; 0 is none.", vitals.max_memory, {}
    roles = [worker.role for worker in vitals.workers]
    for role in sorted({"proxy", "learner", *roles}):
        yield "workers", "Processes heard from lately.", roles.count(role), {"role": role}
    for worker in vitals.workers:
        labels = {"role": worker.role, "host": worker.host, "pid": str(worker.pid)}
        yield "worker_start_time_seconds", "When the process started.", worker.started, labels
        for name, count in worker.counts.items():
            yield f"{name}_total", "A total since the process started.", count, labels
        for name, level in worker.levels.items():
            yield name, "As of the process's last heartbeat.", level, labels
    for name, site in vitals.sites.items():
        labels = {"site": name}
        yield "snapshot_age_seconds", "Since the last was published.", site.snapshot_age, labels
        if crawl := site.crawl:
            yield "crawl_stuck", "Whether the crawl cannot go on.", int(bool(crawl.problem)), labels
            for state in ("public", "waiting", "failing"):
                yield "crawl_pages", "The catalog's pages.", getattr(crawl, state), labels | {"state": state}
            for reason, count in crawl.refusals.items():
                yield "crawl_refused_pages", "Pages not public.", count, labels | {"reason": reason}
        for reason, count in site.skipped.items():
            yield "skipped_pages_total", "Pages served with no tracker.", count, labels | {"reason": reason}
