import bz2
import gzip
import io
import json
import lzma
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recommender.errors import FootpathError
from recommender.files import frames
from recommender.files.unpacking import zstd
from tests.rigs.logs import FIREFOX, START, line

URL = "/a?page=2"
COMBINED = line(0, URL)
CADDY = {
    "ts": START + 0.0,
    "status": 200,
    "request": {
        "remote_ip": "10.0.0.1",
        "client_ip": "192.0.2.1",
        "method": "GET",
        "host": "example.org:443",
        "uri": URL,
        "headers": {"User-Agent": [FIREFOX]},
    },
    "resp_headers": {"Content-Type": ["text/html; charset=utf-8"]},
}
NGINX = {
    "time_iso8601": "2024-03-14T10:15:00+01:00",
    "remote_addr": "192.0.2.1",
    "user": "-",
    "request": f"GET {URL} HTTP/2.0",
    "uri": "/index.php",
    "status": "200",
    "http_user_agent": FIREFOX,
}
IIS = (
    "#Software: IIS\n#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status\n"
    f"2024-03-14 09:15:00 10.0.0.1 GET /a page=2 192.0.2.1 {FIREFOX.replace(' ', '+')} 200\n"
)
SAME_REQUEST = {
    "vhost": "example.org:443 " + COMBINED,
    "syslog": "Mar 14 09:15:00 web nginx[12]: " + COMBINED,
    "login": COMBINED.replace("- -", "- ann lee"),
    "zone": COMBINED.replace("09:15:00 +0000", "04:15:00 -0500"),
    "port": line(0, URL, address="192.0.2.1:51234"),
    "forwarded": line(0, URL, address="10.0.0.1").rstrip() + ' "192.0.2.1, 10.0.0.9"',
    "not forwarded": COMBINED.rstrip() + ' "-"',
    "more fields": COMBINED.rstrip() + " 0.003 upstream",
    "nginx": json.dumps(NGINX),
    "caddy": '{"level":"info","msg":"serving"}\n' + json.dumps(CADDY),
    "iis": IIS,
    "cloudfront": (
        "#Version: 1.0\n#Fields: date time x-edge-location c-ip cs-method cs(Host) cs-uri-stem sc-status "
        "cs(User-Agent) cs-uri-query x-host-header\n2024-03-14\t09:15:00\tFRA2\t192.0.2.1\tGET\td1.cloudfront.net\t"
        f"/a\t200\t{FIREFOX.replace(' ', '%20')}\tpage=2\texample.org\n"
    ),
    "alb": (
        "h2 2024-03-14T09:15:00.000000Z app/lb/50dc 192.0.2.1:2817 10.0.0.1:80 0.000 0.001 0.000 200 200 34 366 "
        f'"GET https://example.org:443{URL} HTTP/2.0" "{FIREFOX}" - - arn:aws "Root=1"'
    ),
    "csv": f'ip,time,url,status,user agent\n192.0.2.1,{START},{URL},200,"{FIREFOX}"',
    "gzip": gzip.compress(COMBINED.encode()),
    "bzip2": bz2.compress(COMBINED.encode()),
    "xz": lzma.compress(COMBINED.encode()),
    "zstd": zstd.compress(COMBINED.encode()),
}
FORMAT_STRINGS = {
    r'LogFormat "%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-agent}i\"" combined': COMBINED,
    '%v %{X-Forwarded-For}i %{%Y-%m-%d %H:%M:%S}t %m %U%q %>s %D "%{User-Agent}i"': (
        f'example.org 192.0.2.1, 10.0.0.1 2024-03-14 09:15:00 GET {URL} 200 17 "{FIREFOX}"'
    ),
    "$msec|$remote_addr|$status|$request|$http_user_agent": f"{START}.000|192.0.2.1|200|GET {URL} HTTP/1.1|{FIREFOX}",
    "log_format main '$remote_addr $time_local '\n '$request_uri $status $http_user_agent';": (
        f"192.0.2.1 14/Mar/2024:09:15:00 +0000 {URL} 200 {FIREFOX}"
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "log_format"),
    [pytest.param(text, None, id=name) for name, text in SAME_REQUEST.items()]
    + [(text, log_format) for log_format, text in FORMAT_STRINGS.items()],
)
def test_one_request_is_one_view_in_every_format(importer, text, log_format):
    assert importer(text, log_format=log_format).kept == 1
    assert importer.views("time", "url", "device") == [(START * 10**6, URL, "desktop")]
    assert importer(COMBINED).dropped == {"known": 1}


def test_untidy_lines(importer):
    report = importer(
        line(0, "/a", address="[2001:db8::1]:50000").encode()
        + line(1, "/b", address="2001:db8::1").encode()
        + line(2, '/say\\"hi\\"', agent='Mozilla/5.0 \\"quoted\\"').encode()
        + line(3, "/caf\xe9").encode("latin-1")
        + line(4, "/caf\\xc3\\xa9").encode()
        + b'192.0.2.1 - - [14/Mar/2024:09:15:05 +0000] "\\x16\\x03\\x01" 400 0 "-" "-"\n'
        + b"[error] upstream timed out\n\n\xff\xfe\0\n"
    )
    assert (report.lines, report.dropped, report.files[0].first_unreadable) == (8, {"unreadable": 3}, 6)
    visitors, urls = zip(*importer.views("visitor", "url"), strict=True)
    assert urls == ("/a", "/b", "/say%22hi%22", "/caf%E9", "/caf%C3%A9")
    assert visitors[0] == visitors[1]


def test_a_log_that_changes_from_common_to_combined(importer):
    common = line(0, "/common").partition(' "-"')[0] + "\n"
    report = importer(common + line(1, "/a") + line(2, "/b") + line(3, "/c") + line(4, "/nameless", agent="-"))
    assert (report.kept, report.dropped) == (4, {"robot": 1})


def test_a_field_list_that_changes(importer, monkeypatch):
    monkeypatch.setattr(frames, "CHUNK_ROWS", 2)
    importer(IIS + "#Fields: c-ip sc-status cs-uri-stem date time\n192.0.2.1 200 /b 2024-03-14 09:16:00\n")
    assert importer.views("url") == [(URL,), ("/b",)]


CLEAN = f"visitor,time,url\n7,{START},/café\n7,{START + 60},/wiki/Node.js\n"


def parquet():
    out = io.BytesIO()
    times = pl.Series([datetime.fromtimestamp(START + gap, UTC) for gap in (0, 60)]).dt.convert_time_zone("Asia/Tokyo")
    pl.DataFrame({"URL": ["/café", "/wiki/Node.js"], "visitor": [7.0, 7.0], "time": times}).write_parquet(out)
    return out.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace("\n7,", "\n7.0,"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").replace("\n", "\r\n").encode("utf-8-sig"),
        "sep=,\nPage views, by date, time\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("visitor,time,url", "Visitor ID,Time (UTC),URL"),
        CLEAN.replace("\n7", "\nvisitor,time,url\n7"),
        CLEAN.replace(",/", ",https://EXAMPLE.org:8443/"),
        'visitor,date,time,url,note\n7,14/03/2024,9:15,/café,"two\nlines"\n7,14/03/2024,9:16,/wiki/Node.js\n',
        f'{{"visitor":7,"time":{START}000,"url":"/café"}}\n{{"URL":"/wiki/Node.js","visitor":"7","time":{START + 60}}}',
        pytest.param(parquet(), id="parquet"),
    ],
)
def test_tables_as_people_save_them(importer, saved):
    assert importer(saved).dropped == {}
    assert importer.views("time", "url") == [(START * 10**6, "/caf%C3%A9"), ((START + 60) * 10**6, "/wiki/Node.js")]
    assert importer(CLEAN).dropped == {"known": 2}


def test_a_parquet_file_with_a_damaged_schema_is_refused(importer):
    saved = parquet()
    at = saved.index(b"ARROW:schema") + 40
    with pytest.raises(FootpathError, match="Export it again"):
        importer(saved[:at] + b";" + saved[at + 1 :])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Dear diary, today the user had time for a page.\n", "neither an access log"),
        (bytes(range(256)) * 9, "neither an access log"),
        (b"PK\x03\x04....", "workbook"),
        (b"PAR1 and no more", "Export it again"),
        (gzip.compress(COMBINED.encode() * 99)[:-20], "whole"),
        ("visitor,time\nann,1\n", "no column url"),
        ("visitor,time,url,URL\nann,1,/a,/b\n", "two columns"),
        ("visitor,time,url\nann,soon,/a\n", "readable time"),
        ("visitor,time,url\nann,01/02/2024 10:00,/a\n", "line 2 may have the day or the month first"),
        ("visitor,time,url\n1.23457E+15,5,/a\n", "rounded the visitor"),
        ("visitor,time,url\nann,1.71E+09,/a\n", "rounded"),
        ('visitor,time,url\nann,1,"/a\nann,2,/b\nann,3,/c\n', "line 2 is never closed"),
        (CLEAN.encode("cp1252"), "line 2 is not UTF-8"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(importer, content, cause):
    with pytest.raises(FootpathError, match=cause):
        importer(COMBINED, content)
    assert importer.store.redis.keys() == [b"footpath:import-key"]


@pytest.mark.parametrize(("log_format", "cause"), [("%h %b", "needs the client"), ("%t|%h|%r", "None of its")])
def test_a_wrong_format_string(importer, log_format, cause):
    with pytest.raises(FootpathError, match=cause):
        importer(COMBINED, log_format=log_format)


@pytest.mark.slow
@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([text for text in (*SAME_REQUEST.values(), CLEAN) if isinstance(text, str)]), st.data())
def test_damaged_input_is_counted_or_refused(importer, text, data):
    start = data.draw(st.integers(0, len(text)))
    noise = data.draw(st.binary(max_size=4) | st.sampled_from([b"\n", b'"', b",", b"9" * 30, b" ", b"\t"]))
    damaged = text[:start].encode() + noise + text[start + data.draw(st.integers(0, 40)) :].encode()
    try:
        report = importer(damaged, dry_run=True)
    except FootpathError:
        return
    assert report.lines == report.kept + report.dropped.total()
