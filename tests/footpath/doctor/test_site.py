import gzip
import zlib

import pytest

from footpath.doctor.site import check_site
from recommender.settings import Settings
from recommender.site import Site
from tests.rigs.front import free_port
from tests.rigs.origin import Answer, page

HOME = page("Home", "/a")
PUBLIC = "https://site.test"


def home(body=HOME, **headers):
    given = {name.replace("_", "-").title(): value for name, value in headers.items()}
    content = gzip.compress(body.encode() if isinstance(body, str) else body)
    return Answer(content, headers={"Content-Encoding": "gzip", "Cache-Control": "max-age=60", **given})


def moved(location):
    return Answer(status=302, headers={"Location": location})


def faults(url, public="", **settings):
    found = check_site(Site.at(url, public), Settings(crawl_per_second=200, **settings))
    return [finding for finding in found if finding.level != "ok"]


def test_a_sound_site_passes_after_a_handful_of_requests(origin):
    site = origin({"/": moved("/en/"), "/en/": home(content_security_policy="default-src 'self'")})
    assert faults(site.url) == []
    assert len(site.asked) <= 6


@pytest.mark.parametrize(
    ("answer", "check", "level", "remedy"),
    [
        (home(content_security_policy="script-src cdn.test"), "policy", "problem", "script-src"),
        (home(content_security_policy=["img-src *", "connect-src 'none'"]), "policy", "problem", "connect-src"),
        (
            home(page("Home", "/a", head="<meta http-equiv=content-security-policy content=\"default-src 'none'\">")),
            "policy",
            "problem",
            "'self'",
        ),
        (home(integrity_policy="blocked-destinations=(script)"), "policy", "problem", "Integrity-Policy"),
        (home(cache_control="max-age=60, no-transform"), "markup", "problem", "script tag"),
        (home(content_type="application/xhtml+xml"), "markup", "problem", "text/html"),
        (home(HOME.replace("<html", "<html amp")), "markup", "problem", "ordinary page"),
        (home('{"a": 1}'), "markup", "problem", "whole HTML"),
        (home(HOME.encode("utf-16"), content_type="text/html"), "charset", "problem", "UTF-8"),
        (home("<title>t</title><a href=/a>a</a>", content_type="text/html"), "charset", "warning", "Content-Type"),
        (Answer(HOME, headers={"Cache-Control": "max-age=60"}), "compression", "warning", "gzip"),
        (
            Answer(zlib.compress(HOME.encode()), headers={"Content-Encoding": "compress"}),
            "compression",
            "problem",
            "gzip",
        ),
        (home(set_cookie="a=1"), "caching", "warning", "no cookie"),
        (home(cache_control="private"), "caching", "warning", "max-age"),
        (home(cache_control="public"), "caching", "warning", "max-age"),
        (home(page("No links")), "crawl", "problem", "sitemap"),
        (moved("/"), "redirects", "problem", "X-Forwarded-Proto"),
        (moved("http://["), "redirects", "problem", "Location"),
        (Answer(status=401), "answer", "problem", "crawl_headers"),
        (Answer(status=500), "answer", "problem", "site is up"),
        (home(content_type="application/json"), "answer", "problem", "home page"),
    ],
)
def test_each_fault_is_named_with_its_remedy(origin, answer, check, level, remedy):
    first = faults(origin({"/": answer}).url)[0]
    assert (first.check, first.level) == (check, level)
    assert remedy in first.message


def test_robots_txt_that_forbids_the_crawl_is_a_problem(origin):
    (found,) = faults(origin({"/": home(), "/robots.txt": "User-agent: *\nDisallow: /"}).url)
    assert (found.check, found.level, "Allow: /" in found.message) == ("crawl", "problem", True)


def test_no_other_address_is_asked(origin):
    other = origin({"/": home()})
    (found,) = faults(origin({"/": moved(other.url)}).url)
    assert (found.check, found.level, other.url in found.message) == ("redirects", "problem", True)
    assert faults(origin({"/": home()}).url, public=other.url) == []
    assert other.asked == []


def test_the_policy_is_judged_at_the_public_address(origin):
    site = origin({"/": home(content_security_policy=f"default-src {PUBLIC}")})
    assert faults(site.url, PUBLIC) == []
    assert faults(site.url)[0].check == "policy"


def test_a_site_that_insists_on_its_public_name_needs_keep_host(origin):
    site = origin({"/": lambda asked: home() if asked.headers["Host"] == "site.test" else moved(PUBLIC + "/")})
    assert "Set keep_host" in faults(site.url, PUBLIC)[0].message
    assert {finding.level for finding in faults(site.url, PUBLIC, keep_host=True)} <= {"warning"}


def test_a_site_that_does_not_know_its_public_name_is_to_be_told_it(origin):
    site = origin({"/": moved("http://site.test:8000/")})  # as WordPress does
    assert f"Give the site {PUBLIC}" in faults(site.url, PUBLIC, keep_host=True)[0].message


def test_a_site_that_is_down_or_not_trusted(origin, authority):
    assert "site is up" in faults(f"http://127.0.0.1:{free_port()}")[0].message
    site = origin({"/": home()}, authority)
    assert "origin_ca" in faults(site.url)[0].message
    assert faults(site.url, origin_ca=authority.path) == []


def test_with_keep_host_the_certificate_may_have_the_public_name(origin, authority):
    site = origin({"/": home()}, authority)
    authority.issue_cert("site.test").configure_cert(site.tls)
    assert faults(site.url, PUBLIC, origin_ca=authority.path, keep_host=True) == []
    assert faults(site.url, PUBLIC, origin_ca=authority.path)[0].check == "answer"


@pytest.mark.parametrize(
    ("public", "settings", "level", "words"),
    [
        ("", {}, "warning", "leads the calls"),
        ("", {"exclude": ("/admin",)}, "warning", "exclude"),
        (PUBLIC, {}, "problem", "cannot reach"),
        (PUBLIC, {"keep_host": True}, "problem", f"Give the site {PUBLIC}"),
    ],
)
def test_scripts_that_name_the_origin(origin, public, settings, level, words):
    site = origin()
    site.routes["/"] = home(page("Home", f"{site.url}/a", head=f'<script src="{site.url}/a.js"></script>'))
    assert faults(site.url, public, **settings) == []
    escaped = site.url.replace("/", r"\/")
    site.routes["/"] = home(page("Home", "/a", head=f'<script>api = "{escaped}"</script>'))
    (found,) = faults(site.url, public, **settings)
    assert (found.check, found.level, words in found.message) == ("addresses", level, True)
    assert faults(site.url, site.url, **settings) == []


def test_it_says_when_scripts_draw_a_site(origin):
    shell = home("<!doctype html><title>Shop</title><noscript>No scripts</noscript><div></div><script src=a></script>")
    site = origin({"/": shell, "/a": shell})

    def found():
        return [(one.level, "set crawl_render" in one.message.lower()) for one in faults(site.url)]

    assert found() == [("problem", True)]
    site.routes["/sitemap.xml"] = f"{site.url}/a"
    assert found() == [("warning", True)]
    site.routes["/"] = home()
    assert found() == [("warning", True)]
