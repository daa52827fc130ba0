"""What every tracked field must do. A new one is tested here with no change."""

import io
import json

import pytest

from proxy.tracking.reports import Sender, SitePages, read_reports, view_of
from recommender.store.views import log, upkeep
from recommender.store.views.columns import write_export
from recommender.urls import PathPatterns, UrlRules
from recommender.view import FIELDS, Reported, Total
from tests.rigs.views import read_views

REPORTED = [field for field in FIELDS if isinstance(field.rule, Reported)]
EARLY = {bool: True, int: 3, float: 0.25, str: "next", tuple: ["next"]}
LATE = {bool: False, int: 7, float: 0.5, str: "news", tuple: ["news", "next"]}


def received(**fields):
    (report,) = read_reports(json.dumps([{"view": "ab" * 16, "url": "/", **fields}]).encode())
    return view_of(report, SitePages([], UrlRules(), PathPatterns([])), Sender(1))


def exported(site):
    out = io.BytesIO()
    write_export(read_views(site), "example.org", out)
    return out.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("field", REPORTED, ids=lambda field: field.name)
def test_a_reported_field_is_merged_sealed_exported_and_imported(field, site_store, importer):
    early, late = EARLY[field.kind], LATE[field.kind]
    if field.name == "impressions":
        early, late = ["abcdefa1234"], ["abcdefa1234", "ghijklb5678"]
    log.append(site_store, [received(**{field.name: early}), received(**{field.name: late}), received()])
    before = exported(site_store)
    assert json.loads(before)[field.name] == (early if field.rule.merge == "first" else late)
    upkeep.seal(site_store, entries=1)
    importer(before)
    assert exported(site_store) == exported(importer.site) == before


@pytest.mark.parametrize("field", REPORTED, ids=lambda field: field.name)
def test_a_reported_field_is_bounded(field):
    assert getattr(received(), field.name) == field.default
    if isinstance(field.rule, Total):
        assert getattr(received(**{field.name: 1e300}), field.name) == field.rule.limit
    elif field.kind in (str, tuple):
        wild = "<" * 5000
        assert not getattr(received(**{field.name: wild if field.kind is str else [wild]}), field.name)


def test_the_released_fields_keep_their_places():
    released = (
        "view visitor time stored url source link referrer suggested cached back remembered status device "
        "active_ms scrolls depth copies shown clicks visit holdout held_out"
    ).split()
    assert [field.name for field in FIELDS[: len(released)]] == released


def test_values_are_merged_sealed_exported_and_imported(site_store, importer):
    names = ["Sign up", " Paid  ann@mail.test", "Paid bob@mail.test"]
    calls = [[names[1], 49.9], [names[2], "0.1"]]
    early, late = (received(events=names[: count + 1], values=calls[:count]) for count in (1, 2))
    log.append(site_store, [received(), early, late, early, late])
    before = exported(site_store)
    _, paid = json.loads(before)["events"]
    assert json.loads(before)["values"] == [{"name": paid, "value": 49.9}, {"name": paid, "value": 0.1}]
    assert b"mail.test" not in before
    upkeep.seal(site_store, entries=1)
    importer(before)
    assert exported(site_store) == exported(importer.site) == before


@pytest.mark.parametrize(
    "value", ["0", "-1", "1000000001", "1e999", "9" * 400, "null", "true", "[1]", "{}", '"nan"', '"inf"', '"4,5"', '""']
)
def test_a_bad_value_loses_nothing_else(value):
    body = f'[{{"view": "{"ab" * 16}", "url": "/", "events": ["A"], "values": [["A", {value}], ["B", 1], ["A", 1e9]]}}]'
    (report,) = read_reports(body.encode())
    view = view_of(report, SitePages([], UrlRules(), PathPatterns([])), Sender(1))
    assert (view.events, view.values) == (("A",), [{"name": "A", "value": 1e9}])


def test_a_clock_that_was_set_back_dates_no_view_ahead():
    view = received(age_ms=-5000)
    assert view.time == view.stored
