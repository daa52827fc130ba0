import json
import subprocess
import sys

from tests.rigs.product import footpath, invoke

TRAILS = ["/ /tea/a /tea/b /pots/a", "/ /pots/a /pots/b", "/"] * 50


def test_json_has_its_fixed_shape_and_needs_no_heavy_import(tmp_path):
    (tmp_path / "trails").write_text("\n".join(["a b c d", "a c b", "a"] * 50))
    script = "import atexit, sys, footpath.commands.app as cli; atexit.register(lambda: print(*sys.modules)); cli.app()"
    flags = "--min-length", "2", "--max-order", "1", "--folds", "0", "--json"
    command = sys.executable, "-c", script, "analyze", "order", tmp_path / "trails", *flags
    output, modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    found = json.loads(output)
    assert (found["trails"], found["steps"], [fit["order"] for fit in found["orders"]]) == (100, 350, [0, 1])
    assert found["orders"][0].keys() >= {"log_likelihood", "log_evidence", "aic", "bic"}
    assert found["best"] == {"aic": 1, "bic": 1, "bayes": 1, "bayes_exponential": 1, "cross_validation": None}
    assert not {"polars", "sklearn", "mitmproxy"} & set(modules.split())


def test_urls_are_studied_by_topic_too_and_names_cannot_steer_the_terminal():
    rules = json.dumps({"/tea/*": "Tea", "/pots/*": "Pots", "*": "Home"})
    told = footpath("analyze", "order", "-", stdin="\n".join(TRAILS), topics=rules).stdout
    assert "; the next topic depends on the last 2 topics" in told.splitlines()[0]
    told = footpath("analyze", "clusters", "-", stdin="\n".join(["a \x1b[2J[red]b", "c d"] * 20)).stdout
    assert "[2J[red]b" in told
    assert "\x1b" not in told


def test_the_store_is_clustered_by_the_site_maps_topics(tmp_path):
    rows = [
        f"{who},2024-05-01T10:0{step}:00Z,{url}"
        for who, trail in enumerate(TRAILS)
        for step, url in enumerate(trail.split())
    ]
    (tmp_path / "views.csv").write_text("\n".join(["visitor,time,url", *rows]))
    data = "--data", tmp_path / "data"
    invoke("import", tmp_path / "views.csv", "--site", "https://tea.example", *data)
    found = json.loads(invoke("analyze", "clusters", "--topics", "map", "--json", *data))
    assert (found["unit"], found["timed"]) == ("topic", True)
    assert sorted((cluster["size"], cluster["median_seconds"]) for cluster in found["clusters"]) == [
        (50, 120),
        (50, 180),
    ]
