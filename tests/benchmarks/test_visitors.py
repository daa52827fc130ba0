import gzip
import json

import pytest

from benchmarks.visitors import Dataset, ndcg


@pytest.fixture
def dataset(tmp_path):
    """Visitor n opens /n/0 to /n/19, and only the last page holds them."""
    rows = [{"visitor": f"v{n}", "views": [[f"/{n}/{step}", None, step == 19] for step in range(20)]} for n in range(5)]
    (tmp_path / "visitors.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    return Dataset(tmp_path)


def steps(urls):
    return sorted(int(url.rpartition("/")[2]) for url in urls)


def test_the_views_hold_no_answer(dataset):
    assert steps(dataset.views(0.4)["url"]) == sorted([*range(16)] * 2)
    assert dataset.views(0).is_empty()


def test_newcomers_ask_for_next_and_known_visitors_for_their_own_list(dataset):
    known, asked = set(dataset.views(0.4)["visitor"]), dataset.questions(0.4)
    assert [one.visitor.pseudonym in known for one in asked["next"] + asked["for-you"]] == [False] * 3 + [True] * 2
    assert [steps(part) for part in asked["next"][0][1:]] == [[*range(6, 16)], [16, 17, 18]]
    assert [steps(part) for part in asked["for-you"][0][1:]] == [[*range(16)], [19]]
    assert list(dataset.questions(0)) == ["next"]
    assert len(dataset.questions(1)["next"]) == 5


@pytest.mark.parametrize(
    ("urls", "right", "value"),
    [("abcd", "abcde", 1), ("xxya", "a", 0.5), ("wxyza", "a", 0), ("", "a", 0), ("a", "ab", 0.6131)],
)
def test_ndcg(urls, right, value):
    assert ndcg(urls, set(right)) == pytest.approx(value, abs=1e-4)
