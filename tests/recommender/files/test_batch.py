import gzip
import io

import pytest

from recommender.errors import FootpathError
from recommender.files.batch import Request, read_requests
from recommender.urls import UrlRules

GOOD = '{"visitor": 7, "trail": ["https://example.org/a/index.html?utm_source=x#top", "/é"], "note": 1}'


def read(data):
    with read_requests(io.BytesIO(data), "trails.jsonl", UrlRules()) as requests:
        return list(requests)


@pytest.mark.parametrize("saved", ["{}", "{}\n", "\ufeff{}\r\n\r\n", "\n {} \r", "```json\n{}\n```"])
def test_a_file_as_people_save_it(saved):
    assert read(saved.format(GOOD).encode()) == [Request(["/a/", "/%C3%A9"], "7")]


@pytest.mark.parametrize(
    "line", ["nonsense", "[]", '{"visitor": "a"}', '{"trail": "/a"}', '{"trail": [3]}', '{"trail": ["mailto:a@b.c"]}']
)
def test_a_bad_line_is_named(line):
    with pytest.raises(FootpathError, match=r"Line 3 of trails\.jsonl"):
        read(f"{GOOD}\n\n{line}\n".encode())


def test_utf_16_and_compression_are_read():
    assert read(GOOD.encode("utf-16")) == read(gzip.compress(GOOD.encode())) == [Request(["/a/", "/%C3%A9"], "7")]


def test_another_encoding_is_named():
    with pytest.raises(FootpathError, match=r"trails\.jsonl: Line 1 is not UTF-8"):
        read(GOOD.encode("cp1252"))
