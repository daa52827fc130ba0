import json
from random import Random

import pytest

from tests.rigs.product import footpath


@pytest.fixture
def table(tmp_path):
    """Phones return to where they began; desktops go round a ring."""
    random, rows = Random(0), ["device,trail"]
    for number in range(300):
        first = random.randrange(6)
        pages = [first, (first + 3) % 6, first] if number % 3 == 0 else [(first + step) % 6 for step in range(4)]
        rows.append(f"{'desktop' if number % 3 else 'phone'},{' '.join(f'p{page}' for page in pages)}")
    (tmp_path / "trails.csv").write_text("\n".join(rows))
    return tmp_path / "trails.csv"


def test_own_hypotheses_are_ranked_and_given_to_groups(table, tmp_path):
    (tmp_path / "ring.csv").write_text("\n".join(f"p{page},p{(page + 1) % 6},1" for page in range(6)))
    (tmp_path / "mine.py").write_text("def to_the_start(history):\n    return history[0]\n")
    own = "--hypothesis", "ring.csv", "--hypothesis", "mine.py", "--only-own"
    done = footpath("analyze", "hypotheses", table, *own, "--by", "device", "--json", "--html", "r.html", cwd=tmp_path)
    found = json.loads(done.stdout)
    assert [(group["name"], group["hypothesis"]) for group in found["groups"]] == [
        ("device = desktop", "ring"),
        ("device = phone", "to the start"),
    ]
    assert "“ring” explains these trails best" in (tmp_path / "r.html").read_text()


def test_subgroups_lead_with_the_finding(table):
    assert footpath("analyze", "subgroups", table).stdout.startswith("The 100 trails with device = phone stand out")
