"""Whatever a file holds, an import reads it or refuses it with a FootpathError."""

import contextlib
import gzip
import io
import json
import tempfile
import zlib
from pathlib import Path

import polars as pl

from recommender.errors import FootpathError
from recommender.importing.job import Choices, ImportJob
from recommender.settings import Settings
from recommender.store.redis.connection import Store
from tests.rigs import vendors
from tests.rigs.logs import line


def _json(**record):
    return json.dumps(record).encode() + b"\n"


def _parquet():
    out = io.BytesIO()
    pl.DataFrame({"visitor": [1], "time": [1710407700], "url": ["/"]}).write_parquet(out, compression="uncompressed")
    return out.getvalue()


_FILES = vendors.LOGS | vendors.WITHOUT_REFERRERS | vendors.EXPORTS | vendors.WITHOUT_SOURCES
_VENDORS = "docker's file|journal|haproxy|istio|gcloud's array|ga4|posthog's CSV|umami|matomo's page|workbook".split(
    "|"
)
# A first line that begins with `format ` is given as --format.
SEEDS = [
    (line(0, "/a", "/", agent="Firefox") + line(9, "http://site.test/b?c=1", agent="Firefox")).encode(),
    b'h2 2024-03-14T09:15:00.1Z app/x 192.0.2.1:1 a 0 0 0 200 200 1 2 "GET https://site.test:443/ HTTP/2.0" "F"\n',
    b"#Fields: date time c-ip cs-uri-stem cs-uri-query sc-status cs(User-Agent)\n2024-03-14 09:15:00 ::1 /a - 200 F\n",
    b"#Fields: date time x-edge-location c-ip cs-uri-stem cs(Referer)\n2024-03-14\t09:15:00\tX\t192.0.2.1\t/a\t-\n",
    b'visitor,time,url,visit,referrer\n1,2024-03-14 09:15:00+01:00,/a,1,/b\n2,14 Mar 2024 9:15 pm,"/b",2,-\n',
    b"user;date;time;page\nann;14/03/2024;09:15;site.test/a\nbob;01/02/24;9:15:01,5 CET;/b\n",
    b"visitor\ttimestamp\turl\n1\t1710407700\t/a\n2\t45365.5\t/b\n3\t20240314091500\t/c\n",
    _json(remote_addr="192.0.2.1", time="14/Mar/2024:09:15:00 +0000", request="GET / HTTP/1.1", status=200, host="a"),
    _json(ts=1710407700.5, status=200, request={"client_ip": "::1", "uri": "/", "headers": {"User-Agent": ["F"]}}),
    _json(visitor=1, time="2024-03-14", url="/a") + _json(user="b", ts=1710407700, page="/b"),
    _json(view="0" * 32, visitor="f" * 16, time="2024-03-14T09:15:00Z", url="/", site="a", source="/b", shown=["a"]),
    b'format %h %{%d/%b/%Y %T}t "%r" %>s %{Host}i\n192.0.2.1 14/Mar/2024 09:15:00 "GET / HTTP/1.1" 200 site.test\n',
    b"format $remote_addr [$time_local] $uri $args $status\n192.0.2.1 [14/Mar/2024:09:15:00 +0000] /a b=1 200\n",
    gzip.compress(b"visitor,time,url\n1,2024-03-14,/a\n", mtime=0),
    _parquet(),
    *(
        (saved if isinstance(saved, bytes) else saved.replace("example.org", "site.test").encode())
        for saved in map(_FILES.get, _VENDORS)
    ),
]
WORDS = rb"""
    - "" " ' , ; | \ \x \xe9 \ud800 \u0000 [ ] { } [] {} null true NaN inf -1 0 00 13 31 60 99 0000 9999 1e999 1e18
    99999999999999999999 1.5E+12 01/02/2024 13/13/13 2024-02-30 24:00 23:59:60 +99:99 Z pm mar #Fields: # date time url
    visitor visit status host line text request ts query agent referer ip xff values http:// // xn-- [::1] %h %t %U%q %%
    $host ${msec} %{ (?P<
""".split()
WORDS += [b"", b" ", b"\n", b"\r", b"\t", b"\0", b"\xff", b"\xff\xfe", b"\xef\xbb\xbf", "٣²İ".encode()]


def checker(redis_url):
    store = Store(redis_url)

    def check(content):
        log_format, chance = None, zlib.crc32(content)
        if content.startswith(b"format "):
            first, _, content = content.removeprefix(b"format ").partition(b"\n")
            log_format = first.decode(errors="surrogateescape")  # as a command's arguments are
        choices = Choices("site.test" if chance % 2 else None, log_format, dry_run=True)
        with tempfile.TemporaryDirectory() as scratch, contextlib.suppress(FootpathError):
            job = ImportJob(store, Settings(), choices, Path(scratch))
            job.read("file", io.BytesIO(content))
            if chance % 3 == 0:  # it takes as long as the reading
                job.finish()

    return check
