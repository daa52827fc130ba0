"""Every reader of users' files, on input that is small on disk and large in memory, under caps on memory and time."""

import gzip
import io
import random
import re
import resource
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from recommender.analysis import trail_lines, trails_file
from recommender.analysis.hypotheses.files import read_weights
from recommender.analysis.topics_file import read_topics
from recommender.analysis.trails_file import read_trails
from recommender.errors import FootpathError
from recommender.files import cells, text
from recommender.files.batch import read_requests
from recommender.files.unpacking import unpacked
from recommender.importing.formats.recognition import recognise
from recommender.urls import UrlRules

MEGABYTES, SECONDS = 120, 10  # for each reader
FOR_POLARS = 70  # more megabytes for an import, whose allocator gives memory back late
LONG = b"x" * 100_000
WIDE = LONG + "🍵".encode()  # Python then takes four bytes for each character
VIEW = b"a,2024-01-01,/a"


def packed(folder, start, repeated, times):
    (folder / "file").write_bytes(gzip.compress(start) + gzip.compress(repeated, 1) * times)
    return folder / "file"


def imported(path):
    with path.open("rb") as raw, unpacked(raw) as stream:
        return sum(chunk.height for chunk in recognise(stream, None, str(path.parent)).chunks)


def trails(folder):
    many = "".join(f"{n % 97} {n % 89} {n % 83} 10 11 12 13 14 15 16 17\n" for n in range(150_000))
    assert len(read_trails(packed(folder, b"", many.encode(), 1)).states) == 1_650_000


def one_line(folder):
    with pytest.raises(FootpathError, match="Line 2 has more than"):
        read_trails(packed(folder, b"a b\n", b"ab " * 100_000, 200))


def topics(folder):
    assert read_topics(packed(folder, b"page,topic,note\n", b"/a,tea," + WIDE + b"\n", 330))("/a") == "tea"


def weights(folder):
    path = packed(folder, b"from,to,weight,note\n", b"a,b,1," + WIDE + b"\n", 330)
    assert read_weights(path, ["a", "b"]).matrix.sum() == 330


def batch(folder):
    path = packed(folder, b"", b'{"trail": ["/a"], "note": "%b"}\n' % WIDE, 330)
    with read_requests(io.BytesIO(path.read_bytes()), "file", UrlRules()) as requests:
        assert sum(1 for _ in requests) == 330


def wide_rows(folder):
    assert imported(packed(folder, b"visitor,time,url\n", VIEW + LONG + b"\n", 1000)) == 1000


def endless_row(folder):
    with pytest.raises(FootpathError, match="on line 2 is never closed"):
        imported(packed(folder, b"visitor,time,url,note\n" + VIEW + b",", b'"a note of\n two lines",' * 10_000, 300))


def nested_json(folder):
    line = b'{"visitor": "a", "time": "2024-01-01", "url": "/a", "x": [%b1]}\n' % (b"[]," * 30_000)
    assert imported(packed(folder, b"", line, 70)) == 70


def parquet(folder):
    table = pl.select(visitor=pl.repeat("a", 2000), time=pl.lit("2024-01-01"), url=pl.lit(LONG.decode()))
    table.write_parquet(folder / "file")
    assert imported(folder / "file") == 2000


def held(kind):
    return int(re.search(rf"{kind}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) >> 10


def try_each_reader(folder):
    imports = wide_rows, endless_row, nested_json, parquet
    for case in (trails, one_line, topics, weights, batch, *imports):
        resource.setrlimit(resource.RLIMIT_CPU, (int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + SECONDS, -1))
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before = held("VmRSS")
        case(Path(folder))
        cap = MEGABYTES + FOR_POLARS * (case in imports)
        assert held("VmHWM") - before < cap, (case.__name__, held("VmHWM") - before)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
def test_each_reader_stays_under_the_caps(tmp_path):
    program = f"from tests.recommender.files.test_limits import *; try_each_reader({str(tmp_path)!r})"
    run = subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    ("module", "limit", "content"),
    [
        (trail_lines, "MAX_STEPS", "a b\n" * 3),
        (cells, "MAX_NAMES", "a b c d e f"),
        (trails_file, "MAX_FEATURE_CELLS", "trail,x,y\n" + "a b,1,2\n" * 3),
    ],
)
def test_what_is_kept_has_limits(tmp_path, monkeypatch, module, limit, content):
    (tmp_path / "file").write_text(content)
    monkeypatch.setattr(module, limit, 6)
    assert len(read_trails(tmp_path / "file").states) == 6
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(FootpathError, match="more than 5 "):
        read_trails(tmp_path / "file")


@pytest.mark.parametrize("seed", range(20))
def test_trails_do_not_depend_on_where_batches_end(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    steps = ["a", "b c", "d", "<", '"e,f"'][: rng.randint(2, 5)]
    rows = [rng.choice(",,,; ").join(rng.choices(steps, k=rng.randint(0, 4))) for _ in range(30)]
    (tmp_path / "file").write_text("\n".join(rows))
    whole = list(read_trails(tmp_path / "file"))
    monkeypatch.setattr(text, "BATCH_CHARACTERS", 40)
    assert list(read_trails(tmp_path / "file")) == whole
