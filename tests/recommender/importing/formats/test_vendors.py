import json
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from recommender.errors import FootpathError
from recommender.importing.formats import records
from tests.rigs import vendors
from tests.rigs.logs import START, line
from tests.rigs.vendors import EXPORTS, HITS, LOGS, VIEWS, WITHOUT_REFERRERS, WITHOUT_SOURCES, lines

FILES = LOGS | WITHOUT_REFERRERS | EXPORTS | WITHOUT_SOURCES
# More samples, which are not part of the project.
CASES = Path(os.environ.get("LOG_CASES", Path(__file__).parents[5] / "shared/data/log-cases"))
EXPECTED = json.loads((CASES / "expected.json").read_text()) if CASES.is_dir() else {}


def check_story(importer, report, *, has_sources=True):
    assert (report.kept, report.visitors) == (3, 2)
    assert report.lines == report.kept + report.dropped.total()
    assert importer.views("time", "url", "utm_source") == [
        (START * 10**6, "/shop/", "letter"),
        ((START + 25) * 10**6, "/shop/caf%C3%A9?size=2", ""),
        ((START + 70) * 10**6, "/help", ""),
    ]
    if has_sources:
        assert importer.views("source", "referrer") == [(None, "news.test"), ("/shop/", None), (None, None)]


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_every_vendors_file_tells_the_same_story(importer, name):
    report = importer(FILES[name])
    check_story(importer, report, has_sources=name in LOGS | EXPORTS)
    assert report.dropped["unreadable"] == (name == "journalctl")
    if name in LOGS:
        assert importer.views("device", "browser", "os")[1:] == [
            ("desktop", "Firefox", "Linux"),
            ("phone", "Safari", "iOS"),
        ]


@pytest.mark.parametrize("name", ["docker logs -t", "machine", "balancer first", "www", "istio's JSON"])
def test_what_stands_in_front_of_a_line_does_not_name_the_site(importer, name):
    assert importer(LOGS[name], site=None, dry_run=True).site.removeprefix("www.") == "example.org"


@pytest.mark.parametrize(
    ("name", "described"),
    [
        ("ga4", ("phone", None, None, "nb", "NO")),
        ("umami", (None, "Safari", "macOS", None, "NO")),
        ("goatcounter", (None, "Firefox", "Linux", None, "US")),
    ],
)
def test_another_tools_words_for_a_visitor_become_ours(importer, name, described):
    importer(EXPORTS[name])
    assert importer.views("device", "browser", "os", "language", "country")[-1] == described


@pytest.mark.parametrize(
    ("referrer", "scheme", "stored"),
    [
        ("Google", "g", ("www.google.com", "", "")),
        ("Hacker News", "g", ("news.ycombinator.com", "", "")),
        ("Email", "g", (None, "", "Email")),
        ("tea & cake", "c", (None, "tea & cake", "tea & cake")),
        ("letter.test", "c", (None, "letter.test", "letter.test")),
        ("https://news.test/a", "c", ("news.test", "", "")),
        ("com.example.reader", "o", ("com.example.reader", "", "")),
    ],
)
def test_goatcounters_named_referrers_and_campaigns(importer, referrer, scheme, stored):
    importer(vendors.table([vendors.goatcounter(VIEWS[2], True) | {"Referrer": referrer, "Referrer scheme": scheme}]))
    assert importer.views("referrer", "campaign", "utm_source") == [stored]


@pytest.mark.parametrize("column", [None, "actionDetails_{at}_{name}"])
@pytest.mark.parametrize(
    ("fields", "stored"),
    [
        ({"referrerType": "campaign", "referrerName": "may"}, ("may", "", "")),
        ({"campaignName": "may", "campaignSource": "shop", "campaignMedium": "email"}, ("may", "shop", "email")),
        ({"referrerType": "search", "referrerName": "Google"}, ("", "", "")),
    ],
)
def test_matomos_campaign_goes_to_the_visits_first_page(importer, column, fields, stored):
    visits = [vendors.matomo(column)[0] | fields]
    importer((vendors.table(visits) if column else json.dumps(visits)).replace("?utm_source=letter", ""))
    assert importer.views("campaign", "utm_source", "utm_medium") == [stored, ("", "", "")]


@pytest.mark.parametrize(("path", "page"), [("/item#reviews", "/item?id=8"), ("/#/tea?leaf=2", "/?id=8#/tea?leaf=2")])
def test_umamis_query_goes_before_the_hash(importer, path, page):
    row = vendors.umami(VIEWS[2], True) | {"url_path": path, "url_query": "id=8&utm_source=letter"}
    importer(vendors.table([row]), settings={"hash_routes": True})
    assert importer.views("url", "utm_source") == [(page, "letter")]


def test_an_android_app_is_a_referrer(importer):
    apps = ("com.google.android.gm/", "com.Slack", "com.example.search/https/example.org/a")
    importer("".join(line(60 * at, "/", f"android-app://{app}") for at, app in enumerate(apps)))
    assert importer.views("referrer") == [("com.google.android.gm",), ("com.slack",), ("com.example.search",)]


def test_a_column_named_event_drops_rows_only_if_it_names_page_views(importer):
    assert importer("visitor,time,url,event\nann,5,/a,Fair\nann,6,/b,\n").kept == 2
    assert importer("visitor,time,url,event\nbob,5,/a,Page View\nbob,6,/a,click\n").dropped == {"event": 1}


def local(hit, layout):
    return hit._replace(second=hit.second + 3600).at(layout)


@pytest.mark.parametrize(
    ("start", "write"),
    [
        ("%h [%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t] %>s", lambda hit: local(hit, "[%d/%b/%Y %T.000 +0100]")),
        ("%h %{%T}t|%{%z}t|%{%F}t %>s", lambda hit: local(hit, "%T|+0100|%F")),
        ("%h %{begin:%Y-%m-%d}t %{begin:%H:%M:%S}t %>s", lambda hit: hit.at("%F %T")),
        ("%h %{sec}t.%{usec_frac}t %s %>s", lambda hit: f"{hit.epoch}.000000 302"),
    ],
)
def test_a_format_string_that_has_the_time_in_parts(importer, start, write):
    text = lines(lambda hit: f'web | {hit.address} {write(hit)} {hit.status} {hit.url} "{hit.referer}" "{hit.agent}"')
    check_story(importer, importer(text, log_format=start + ' %U%q "%{Referer}i" "%{User-Agent}i"'))


@pytest.mark.parametrize(
    ("address", "forwarded", "visitor"),
    [
        ("192.0.2.9", "192.168.1.5", "192.0.2.9"),
        ("10.0.0.1", "unknown, 10.4.4.4", "10.4.4.4"),
        ("10.0.0.1", "fd00::5, [2001:db8::9]:443, 192.0.2.1", "2001:db8::9"),
    ],
)
def test_the_visitor_is_the_first_public_address(importer, address, forwarded, visitor):
    text = line(0, "/a", address=address).rstrip() + f' "{forwarded}"\n' + line(60, "/b", address=visitor)
    assert importer(text).visitors == 1


def test_an_array_is_read_across_chunks_and_refused_if_cut_off(importer, monkeypatch):
    monkeypatch.setattr(records, "CHUNK_CHARACTERS", 1000)
    text = json.dumps(list(map(vendors.google, HITS)))
    with pytest.raises(FootpathError, match="line 1 is damaged, cut off"):
        importer(text[:-30])
    check_story(importer, importer(text))


def test_json_that_is_not_understood_is_told_what_it_lacks(importer):
    with pytest.raises(FootpathError, match=r"JSON.*\(when, ip, what.path\).*the time or the URL"):
        importer('{"when": 5, "ip": "192.0.2.1", "what": {"path": "/a"}}')


@pytest.mark.parametrize("name", EXPECTED)
def test_cases_from_other_tools_bug_reports(importer, name):
    report = importer((CASES / name).read_bytes())
    exported = importer.views("url", "source", "time", "cached")
    urls, sources, times, _ = map(list, zip(*(view for view in exported if not view[-1]), strict=True))
    found = {"kept": report.kept, "visitors": report.visitors, "urls": urls, "sources": sources}
    found |= {"distinct_urls": len({*urls}), "exported": len(exported)}
    found["first_time"] = datetime.fromtimestamp(times[0] // 10**6, UTC).strftime("%FT%T")
    assert {key: found[key] for key in EXPECTED[name]} == EXPECTED[name]
