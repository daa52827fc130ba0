import httpx
import pytest

from recommender.crawler.responses import is_cacheable


@pytest.mark.parametrize(
    ("headers", "cacheable"),
    [
        ({}, False),
        ({"ETag": '"1"'}, False),
        ({"Last-Modified": "Sun, 03 May 2026 10:00:00 GMT"}, True),
        ({"Cache-Control": "Public"}, True),
        ({"Cache-Control": "max-age=60, must-revalidate", "Vary": "Accept-Encoding"}, True),
        ({"Cache-Control": "public, max-age=0, s-maxage=60"}, False),
        ({"Cache-Control": "max-age=60, private"}, False),
        ({"Cache-Control": "no-cache", "Last-Modified": "Sun, 03 May 2026 10:00:00 GMT"}, False),
        ({"Cache-Control": "max-age=60", "Set-Cookie": "a=b"}, False),
        ({"Cache-Control": "max-age=60", "Vary": "Accept, Cookie"}, False),
        ({"Expires": "Sun, 03 May 2026 11:00:00 GMT", "Date": "Sun, 03 May 2026 10:00:00 GMT"}, True),
        ({"Expires": "0", "Last-Modified": "Sun, 03 May 2026 10:00:00 GMT"}, False),
    ],
)
def test_cacheable(headers, cacheable):
    assert is_cacheable(httpx.Headers(headers), 1.8e9) is cacheable
