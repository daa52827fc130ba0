"""From a table to suggestions, through `import`, `train`, `recommend` and `evaluate`."""

import json

import pytest

from tests.rigs.product import footpath
from tests.rigs.shop import shop_trails


@pytest.mark.slow
@pytest.mark.timeout(300)  # seven commands, each a process of its own
def test_import_recommend_train_and_evaluate(tmp_path):
    def run(*arguments, stdin=None):
        return footpath(*arguments, "--data", tmp_path / "data", stdin=stdin)

    trails = [(f"v{number}", trail) for number, trail in enumerate(shop_trails(600))]
    trails += [("ann", ["/hub", "/other/3"])] * 5
    rows = [
        f"{visitor},{visit},{10**9 + visit * 100 + step},{url}\n"
        for visit, (visitor, trail) in enumerate(trails)
        for step, url in enumerate(trail)
    ]
    (tmp_path / "views.csv").write_text("visitor,visit,time,url\n" + "".join(rows))
    assert run("import", tmp_path / "views.csv", "--site", "https://example.org").returncode == 0

    asked = [{"trail": ["https://example.org/door/3#top", "/hub"]}, {"trail": []}, {"trail": ["/hub"]}]
    asked.append({"visitor": "ann", "trail": ["/hub"]})
    text = "".join(json.dumps(line) + "\n" for line in asked)
    first = run("recommend", "--batch", "-", stdin=text)
    assert "fitted first" in first.stderr
    door, empty, stranger, ann = (json.loads(line)["items"] for line in first.stdout.splitlines())
    assert len(door) == len(empty) == 20
    assert (door[0]["url"], door[0]["public"], empty[0]["url"]) == ("/goal/3", False, "/hub")
    assert {"/door/3", "/hub"}.isdisjoint(item["url"] for item in door)
    assert stranger != ann

    assert "Predicted clicks learned from" in run("train").stdout
    (tmp_path / "trails.jsonl").write_text(text)
    again = run("recommend", "--batch", tmp_path / "trails.jsonl", "--top", 2)
    assert json.loads(again.stdout.splitlines()[0])["items"] == door[:2]

    refused = run("recommend", "--batch", "-", stdin=text + "{}\n")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "Line 5" in refused.stderr

    said = run("evaluate", "--html", tmp_path / "report.html").stdout
    assert said.startswith("When an anonymous visitor read more, the suggestions held")
    assert "the blend is better than the best simpler method" in said
    assert said.splitlines()[0] in (tmp_path / "report.html").read_text()
    assert json.loads(run("evaluate", "--json").stdout)["methods"][0]["mrr_at_20"]["low"] > 0.6
