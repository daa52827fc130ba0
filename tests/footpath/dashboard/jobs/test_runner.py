from dataclasses import replace

import psutil

from footpath.analyses.reports import report_of
from footpath.analyses.sources import StoredSite
from footpath.analyses.study import Study
from footpath.dashboard.jobs.runner import Runner, Work
from recommender.settings import Settings
from tests.rigs.history import table, walks
from tests.rigs.product import until

VIEWS = table(walks(range(60), "/ /a /b /c") + walks(range(60, 120), "/ /x /y /z"))


def work(task, views=VIEWS):
    return Work(("site", task, "dates"), "some views", [views], {}, Settings())


def key(task):
    return "site", task, "dates"


def processes():
    found = []
    for child in psutil.Process().children():
        try:
            found += [child] if "footpath.dashboard.jobs.process" in child.cmdline() else []
        except psutil.Error:
            continue
    return found


def test_jobs_take_turns_and_a_failure_keeps_the_last_result():
    runner = Runner()
    runner.start(work("order"))
    runner.start(work("clusters"))
    [first] = until(processes)
    until(lambda: first.nice() == min(19, psutil.Process().nice() + 10))
    assert runner.job(key("clusters")).stage == "Waiting for its turn"

    runner.cancel(key("order"))
    result = until(lambda: runner.job(key("clusters")).result, 100)
    assert not first.is_running()
    assert (runner.job(key("order")).result, runner.job(key("order")).failure) == (None, "")
    site = StoredSite(VIEWS, {}, Settings())
    assert result.report == report_of(Study(site).clusters(), replace(site.naming, has_flags=False))
    assert runner.job(("site", "clusters", "other dates")).result is None

    runner.start(work("clusters"))
    until(processes)[0].kill()
    assert "stopped without a result" in until(lambda: runner.job(key("clusters")).failure)
    assert runner.job(key("clusters")).result == result

    runner.start(work("accuracy", VIEWS.head(5)))
    failure = until(lambda: runner.job(key("accuracy")).failure, 100)
    assert failure.startswith("Too little data")
    assert failure.endswith("Choose longer dates, or fewer filters.")
