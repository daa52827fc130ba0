import pytest
from mitmproxy import http

from proxy.site.remote import remote_page
from recommender.site import Site

BLOG, LOCAL = Site.at("https://blog.test"), Site.at("http://localhost:1313")
HERE = "http://localhost:8080"


def asking(path="/_footpath/suggest", **headers):
    return http.Request.make("GET", HERE + path, headers=headers)


@pytest.mark.parametrize(
    ("site", "page", "is_answered"),
    [
        (BLOG, "http://localhost:1313", True),
        (BLOG, "http://[::1]:4000", True),
        (BLOG, "http://localhost.other.test", False),
        (BLOG, "http://localhost:1313/path", False),
        (BLOG, "null", False),
        (LOCAL, "http://127.0.0.1:1313", True),
        (LOCAL, "http://localhost:3000", False),
        (Site.at("https://inner.test", "https://blog.test"), "http://localhost:1313", False),
    ],
)
def test_a_preview_is_answered_only_in_a_trial_on_footpaths_own_machine(site, page, is_answered):
    assert remote_page(asking(origin=page), site, HERE, "127.0.0.1") == (page if is_answered else "")
    assert remote_page(asking(origin=page), site, HERE, "203.0.113.9") == ""
    assert remote_page(asking(origin=page), site, "https://stats.blog.test", "127.0.0.1") == ""


def test_a_previews_link_names_the_site_only_in_a_trial():
    link = asking("/_footpath/event.ics?id=1&site=localhost")
    assert remote_page(link, BLOG, HERE, "::1") == BLOG.origin
    assert remote_page(link, BLOG, HERE, "203.0.113.9") == ""
