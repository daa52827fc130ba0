import json

import pytest

from proxy.tracking.reports import Sender, SitePages, read_reports, view_of
from recommender.urls import PathPatterns, UrlRules
from tests.rigs.product import report


@pytest.mark.parametrize(
    ("came_from", "referrer"),
    [
        ("android-app://com.google.android.gm/", "com.google.android.gm"),
        ("android-app://com.Slack", "com.slack"),
        ("android-app://com.example.reader/https/news.test/secret", "com.example.reader"),
        ("android-app://ann%40mail.test/", None),
        ("file://laptop/home/ann", None),
    ],
)
def test_an_android_app_is_a_referrer(came_from, referrer):
    (sent,) = read_reports(json.dumps([report("/", **{"from": came_from})]).encode())
    view = view_of(sent, SitePages(["site.test"], UrlRules(), PathPatterns(())), Sender(1))
    assert (view.referrer, view.source) == (referrer, None)
