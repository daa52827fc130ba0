"""The process that runs one job. It ends when its input closes, so it cannot outlive the dashboard."""

import logging
import os
import pickle
import re
import sys
import threading
from dataclasses import replace


def main() -> None:
    # Before the imports: on Linux a priority belongs to a thread, and the libraries start theirs when imported.
    os.nice(10)
    import polars as pl

    from footpath.dashboard.jobs.runner import JobMessage, JobRequest
    from recommender.errors import FootpathError
    from recommender.store.views.columns import SCHEMA

    answers, sys.stdout = sys.stdout.buffer, sys.stderr

    def say(message: JobMessage) -> None:
        try:
            pickle.dump(message, answers)
            answers.flush()
        except BrokenPipeError:
            os._exit(0)

    try:
        request: JobRequest = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):  # the dashboard has gone
        return
    views = pl.scan_parquet(request.views) if request.views else pl.LazyFrame(schema=SCHEMA)
    threading.Thread(target=_end_with_input, daemon=True).start()
    from footpath.analyses.reports import report_of
    from footpath.analyses.sources import StoredSite
    from footpath.analyses.study import Study

    logging.disable(logging.WARNING)  # notices about the input are for a terminal, not for the dashboard's log
    study = Study(StoredSite(views, request.catalog, request.settings), progress=lambda stage: say(JobMessage(stage)))
    try:
        result = getattr(study, request.task)()
        say(JobMessage(report=report_of(result, replace(study.source.naming, has_flags=False))))
    except FootpathError as error:
        say(JobMessage(failure=_without_flags(str(error))))


def _without_flags(message: str) -> str:
    """Replace a command's advice, which follows the first sentence, where the dashboard's reader cannot take it."""
    problem, *_ = re.split(r"(?<=\.) ", message)
    if "too little data" in problem.lower() or " --" in message:
        return f"{problem.replace('trail', 'visit')} Choose longer dates, or fewer filters."
    return message


def _end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main()
