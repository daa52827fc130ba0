"""Runs one task at a time, and keeps the last result of each."""

import contextlib
import io
import logging
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import Any

import msgspec
import polars as pl

from footpath.dashboard.jobs.messages import JobMessage, JobRequest
from recommender.analysis.report import Report
from recommender.catalog.page import Page
from recommender.settings import Settings

logger = logging.getLogger(__name__)

_UNEXPLAINED = "It stopped without a result. Footpath's log may say why; if memory ran out, try a shorter range."


@dataclass(frozen=True)
class FinishedRun:
    report: Report
    scope: str  # what it was made from, in words
    finished: float


@dataclass(frozen=True)
class Job:
    stage: str = ""  # what it is doing; empty unless it runs or waits
    failure: str = ""  # of the last run
    result: FinishedRun | None = None  # of the last run that had one


@dataclass(frozen=True, eq=False)
class Work:
    site: str
    task: str
    scope: str
    views: pl.DataFrame
    catalog: Mapping[str, Page]
    settings: Settings


class Runner:
    def __init__(self) -> None:
        self._jobs: dict[tuple[str, str], Job] = {}
        self._waiting: SimpleQueue[Work] = SimpleQueue()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._running: tuple[Work, subprocess.Popen[bytes]] | None = None
        self._wanted: set[Work] = set()

    def job(self, site: str, task: str) -> Job:
        return self._jobs.get((site, task), Job())

    def start(self, work: Work) -> None:
        """Queue a task, unless it already runs or waits."""
        with self._lock:
            if self.job(work.site, work.task).stage:
                return
            self._wanted.add(work)
            self._change(work, stage="Waiting for its turn", failure="")
            self._waiting.put(work)
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, daemon=True)
                self._thread.start()

    def cancel(self, site: str, task: str) -> None:
        with self._lock:
            for work in [work for work in self._wanted if (work.site, work.task) == (site, task)]:
                self._wanted.remove(work)
                self._change(work, stage="")
                if self._running and self._running[0] is work:
                    self._running[1].kill()

    def _serve(self) -> None:
        while True:
            self._finish(self._waiting.get())

    def _finish(self, work: Work) -> None:
        last = JobMessage()
        try:
            if self._tell(work, stage="Starting"):
                last = self._run(work)
        except Exception:
            logger.exception("Could not run %s", work.task)
        with self._lock:
            self._running = None
            if work in self._wanted:
                self._wanted.remove(work)
                if last.report is None:
                    self._change(work, stage="", failure=last.failure or _UNEXPLAINED)
                else:
                    self._change(work, stage="", result=FinishedRun(last.report, work.scope, time.time()))

    def _run(self, work: Work) -> JobMessage:
        views = io.BytesIO()
        work.views.write_ipc(views, compression="lz4")
        request = JobRequest(work.task, work.settings, dict(work.catalog), views.tell())
        command = [sys.executable, "-P", "-m", "footpath.dashboard.jobs.process"]
        last = JobMessage()
        with (
            contextlib.suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        ):
            assert process.stdin
            assert process.stdout
            with self._lock:
                self._running = work, process
                if work not in self._wanted:
                    process.kill()
            process.stdin.writelines([msgspec.json.encode(request), b"\n", views.getvalue()])
            process.stdin.flush()
            views.close()
            for line in process.stdout:
                if line.endswith(b"\n") and (last := msgspec.json.decode(line, type=JobMessage)).stage:
                    self._tell(work, stage=last.stage)
        return last

    def _tell(self, work: Work, stage: str) -> bool:
        """Record the work's stage. Return False if it has been cancelled."""
        with self._lock:
            if work in self._wanted:
                self._change(work, stage=stage)
            return work in self._wanted

    def _change(self, work: Work, **fields: Any) -> None:
        self._jobs[work.site, work.task] = replace(self.job(work.site, work.task), **fields)
