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
