"""The fuzzers' properties hold on their seeds, and can fail. What fuzzing finds is tested beside the code concerned."""

import pytest

from benchmarks.fuzz import logs, reports, rewriter


@pytest.mark.slow
def test_the_seeds_pass(store):
    for seed in rewriter.SEEDS:
        rewriter.check(seed, timed=False)
    for target in (reports, logs):
        for seed in target.SEEDS:
            target.checker(store.url)(seed)


def test_a_rewriter_that_loses_bytes_is_caught(monkeypatch):
    feed = rewriter.Rewriter.feed
    monkeypatch.setattr(rewriter.Rewriter, "feed", lambda self, chunk: feed(self, chunk)[:-1])
    with pytest.raises(AssertionError):
        rewriter.check(rewriter.SEEDS[0], timed=False)


def test_a_page_that_names_another_host_is_caught(monkeypatch):
    monkeypatch.setattr("proxy.tracking.reports.clean", lambda *_: "//other.test/")
    with pytest.raises(AssertionError, match="another host"):
        reports.check(reports.SEEDS[0])


def test_an_import_that_crashes_is_caught(monkeypatch, store):
    monkeypatch.setattr("recommender.importing.job.recognise", lambda *_: {}["format"])
    with pytest.raises(KeyError):
        logs.checker(store.url)(logs.SEEDS[0])
