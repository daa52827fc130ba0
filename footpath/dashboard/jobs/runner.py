"""Runs one task at a time, and keeps its latest results, each for the dates and filters that it was run on."""

import contextlib
import logging
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from queue import SimpleQueue
from typing import NamedTuple

import polars as pl
from msgspec import Struct

from recommender.analysis.report import Report
from recommender.catalog.page import Page
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.store.views.table import to_parquet

logger = logging.getLogger(__name__)

MOST_WAITING = 10
MOST_FINISHED = 30
_UNEXPLAINED = "It stopped without a result. Footpath's log may say why; if memory ran out, try a shorter range."

type JobKey = tuple[str, str, str]  # the site, the task, and the dates and filters


# The messages to and from a job's process, which are pickled.
class JobRequest(Struct, frozen=True):
    task: str  # a method of `Study`
    settings: Settings
    catalog: dict[str, Page]
    views: list[bytes]  # as Parquet


class JobMessage(Struct, frozen=True):
    stage: str = ""
    failure: str = ""
    report: Report | None = None


@dataclass(frozen=True)
class FinishedRun:
    report: Report
    scope: str  # what it was made from, in words
    finished: float


@dataclass
class Job:
    """One run of a task. Cancelling it puts another Job in its place, so what it does after that is not seen."""

    stage: str = ""  # what it is doing; empty unless it runs or waits
    failure: str = ""
    result: FinishedRun | None = None  # of the last run that had one
    process: subprocess.Popen[bytes] | None = None


class Work(NamedTuple):
    key: JobKey
    scope: str
    views: Iterable[pl.DataFrame]  # read when its turn comes
    catalog: Mapping[str, Page]
    settings: Settings


class Runner:
    def __init__(self) -> None:
        self._jobs: dict[JobKey, Job] = {}  # oldest first
        self._waiting: SimpleQueue[tuple[Work, Job]] = SimpleQueue()
        self._lock = threading.Lock()
        threading.Thread(target=self._serve, daemon=True).start()

    def job(self, key: JobKey) -> Job:
        return self._jobs.get(key) or Job()

    def start(self, work: Work) -> None:
        """Queue a task, unless it already runs or waits."""
        with self._lock:
            if (last := self.job(work.key)).stage:
                return
            ended = [key for key, job in self._jobs.items() if not job.stage]
            if len(self._jobs) - len(ended) >= MOST_WAITING:
                raise FootpathError(f"{MOST_WAITING} analyses are waiting already. Try again when they are done.")
            for key in {work.key, *ended[:-MOST_FINISHED]}:
                self._jobs.pop(key, None)
            job = self._jobs[work.key] = Job("Waiting for its turn", result=last.result)
            self._waiting.put((work, job))

    def cancel(self, key: JobKey) -> None:
        with self._lock:
            if (job := self.job(key)).stage:
                self._jobs[key] = Job(result=job.result)
                if job.process:
                    job.process.kill()

    def _serve(self) -> None:
        while True:
            self._finish(*self._waiting.get())

    def _finish(self, work: Work, job: Job) -> None:
        last = JobMessage()
        try:
            last = self._run(work, job)
        except Exception:
            logger.exception("Could not run %s", work.key)
        if last.report is None:
            job.failure = last.failure or _UNEXPLAINED
        else:
            job.result = FinishedRun(last.report, work.scope, time.time())
        job.stage = ""

    def _run(self, work: Work, job: Job) -> JobMessage:
        last, command = JobMessage(), [sys.executable, "-P", "-m", "footpath.dashboard.jobs.process"]
        with self._lock:
            if self.job(work.key) is not job:
                return last
            job.stage = "Starting"
            job.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with contextlib.suppress(BrokenPipeError, EOFError, pickle.UnpicklingError), job.process as process:
            assert process.stdin
            assert process.stdout
            views = list(map(to_parquet, work.views))
            pickle.dump(JobRequest(work.key[1], work.settings, dict(work.catalog), views), process.stdin)
            process.stdin.flush()
            while (last := pickle.load(process.stdout)).stage:
                job.stage = last.stage
        return last
