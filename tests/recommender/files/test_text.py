import gzip

import pytest

from recommender.errors import FootpathError
from recommender.files import text


def lines_of(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with text.opened(tmp_path / "file") as stream, text.read_lines(stream) as lines:
        return list(lines)


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_the_lines_do_not_depend_on_where_chunks_end(tmp_path, monkeypatch, size):
    monkeypatch.setattr(text, "BATCH_CHARACTERS", size)
    assert lines_of(tmp_path, "e\u0301\r\n\r\n\ufeffb\rc\x1a".encode("utf-16")) == ["é", "", "b", "c"]
    with pytest.raises(FootpathError, match="file: Line 3 is not UTF-8"):
        lines_of(tmp_path, b"a\n\ncaf\xe9\n")


def test_the_limit_counts_what_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_WHOLE_FILE", 1 << 20)
    assert len(lines_of(tmp_path, gzip.compress(b"a\n" * (1 << 19)))) == 1 << 19
    with pytest.raises(FootpathError, match="It holds more than"):
        lines_of(tmp_path, gzip.compress(b"a\n" * (1 << 19) + b"b"))
