import json
import tarfile

import pytest

from recommender.importing.job import ImportJob
from recommender.store.redis.backup import restore
from recommender.store.views import erasure, imports
from tests.promises.make_misread import ARCHIVES, FILES
from tests.rigs.logs import line

MISREAD = [(release, name) for release, files in FILES.items() for name in files]
DAY = 86_400


@pytest.fixture
def misread(importer, tmp_path):
    def fill(release, name):
        """Fill the store as a release did from a file, and return a function that imports the file again."""
        with tarfile.open(ARCHIVES[release]) as archive:
            archive.extractall(tmp_path, filter="data")
        importer.store.redis.flushall()
        restore(importer.store, tmp_path / name / "backup")
        log_format = json.loads((tmp_path / name / "format").read_text())
        return lambda more="": importer((tmp_path / name / "file").read_bytes() + more.encode(), log_format=log_format)

    return fill


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), MISREAD)
def test_a_file_that_a_release_misread_is_not_doubled_and_is_corrected_by_an_undo(importer, misread, release, name):
    again = misread(release, name)
    report = again()
    assert report.kept == 0
    assert "footpath imports --undo 1" in report.notes[0]
    imports.undo(importer.site, 1)
    assert again().kept == report.dropped["earlier_import"] + report.dropped["known"] >= 3


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), MISREAD)
def test_erasing_every_visitor_holds_before_and_after_an_undo(importer, misread, release, name):
    again = misread(release, name)
    for (visitor,) in set(importer.views("visitor")):
        erasure.erase(importer.site, visitor)
    assert again().kept == 0
    imports.undo(importer.site, 1)
    assert again().kept == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["traefik", "cloudfront's JSON", "lost zone"])
@pytest.mark.parametrize(("erased", "left"), [("/shop/", {"/help"}), ("/help", {"/shop/", "/shop/caf%C3%A9?size=2"})])
def test_the_first_or_last_visitor_stays_erased_and_the_other_comes_back(importer, misread, name, erased, left):
    again = misread("0.1.0", name)
    erasure.erase(importer.site, next(visitor for visitor, url in importer.views("visitor", "url") if url == erased))
    assert again().kept == 0
    imports.undo(importer.site, 1)
    again()
    assert {url for (url,) in importer.views("url")} == left


def test_only_the_span_of_the_first_releases_import_is_skipped(importer, misread):
    again = misread("0.1.0", "private head")
    report = again(line(-1, "/before") + line(30, "/within") + line(100, "/after") + line(DAY, "/tomorrow"))
    assert (report.kept, report.dropped["earlier_import"]) == (3, 4)
    assert ("/within",) not in importer.views("url")


def test_what_the_second_release_did_not_hold_is_added_even_within_its_span(importer, misread):
    again = misread("0.2.0", "forwarded late")
    other = {"address": "192.0.2.77"}
    report = again(line(0, "/shop/?utm_source=letter", **other) + line(30, "/within") + line(DAY, "/tomorrow"))
    assert (report.kept, report.dropped["earlier_import"]) == (3, 3)


def test_erasing_part_of_a_visit_that_was_split_refuses_all_of_it(importer, misread):
    again = misread("0.2.0", "caddy behind a cdn")
    erasure.erase(importer.site, importer.views("visitor")[0][0])
    imports.undo(importer.site, 1)
    assert again().dropped["erased"] == 2
    assert importer.views("url") == [("/help",)]


def test_an_import_that_goes_while_the_files_are_read_holds_nothing_back(importer, misread, monkeypatch):
    again, finish = misread("0.1.0", "traefik"), ImportJob.finish
    monkeypatch.setattr(ImportJob, "finish", lambda job: imports.undo(importer.site, 1) or finish(job))
    assert again().kept == 3


def test_a_log_is_not_doubled_when_its_format_is_given_better(importer):
    text = "".join(line(n, "/a", address="192.0.2.200").rstrip() + f" 198.51.100.{n}\n" for n in range(3))
    log_format = '%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-Agent}i"'
    assert importer(text, log_format=log_format).visitors == 1
    assert importer(text, log_format=log_format + " %{X-Forwarded-For}i").dropped == {"earlier_import": 3}
