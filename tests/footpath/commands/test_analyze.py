import json
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

from footpath.commands.app import app
from recommender.errors import FootpathError
from tests.rigs.product import footpath, invoke

DOCS = Path(__file__).parents[3] / "docs"
ANALYSES = ["order", "clusters", "hypotheses", "subgroups"]
TRAILS = ["/ /tea/a /tea/b /pots/a", "/ /pots/a /pots/b", "/"] * 50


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_subgroups_lead_with_the_finding(table):
    assert footpath("analyze", "subgroups", table).stdout.startswith("Trails whose device is phone go from p0")


def analyze(*arguments):
    done = CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def test_every_flag_in_the_manual_is_taken_by_its_analysis():
    def sections(name):
        return {part.partition("\n")[0]: flags_in(part) for part in (DOCS / name).read_text().split("\n## ")}

    first, second = sections("analyses.md"), sections("hypotheses.md")
    shared, models = first["# Analyses"] | first["Topics"], second["The sequence models"]
    documented = {
        "order": shared | first["Order"],
        "clusters": shared | first["Clusters"],
        "hypotheses": shared | models | second["Hypotheses"],
        "subgroups": shared | models | second["Subgroups"],
        "map": flags_in(re.search("footpath analyze map .*", (DOCS / "sections.md").read_text())[0]),
    }
    assert {"--min-length", "--drop-unmapped", "--max-steps", "--links"} <= documented["hypotheses"]
    for name, flags in documented.items():
        taken = flags_in(" ".join(re.findall(r"^  (-.*?)(?:  |$)", analyze(name, "--help"), re.M)))
        assert flags <= taken, name


@pytest.mark.parametrize("name", ANALYSES)
def test_the_shared_flags_act_on_every_analysis(name, table, tmp_path):
    rows = [*table.read_text().splitlines(), *["phone,p0 p1"] * 7, *["phone,p0 p1 lost"] * 5]
    table.write_text("\n".join(rows))
    (tmp_path / "topics.csv").write_text("\n".join(f"p{page},topic {page % 4}" for page in range(6)))
    flags = "--min-length", 3, "--topics", tmp_path / "topics.csv", "--drop-unmapped", "--seed", 3, "--json"
    found = json.loads(analyze(name, table, *flags, "--html", tmp_path / "report.html"))
    assert (found["trails"], found["unit"]) == (300, "topic")
    assert "300 trails" in (tmp_path / "report.html").read_text()
    with pytest.raises(FootpathError, match="no trail has 9 steps"):
        analyze(name, table, "--min-length", 9)


def test_each_analysis_passes_its_own_flags_on(table, tmp_path):
    def found(name, *flags):
        return json.loads(analyze(name, table, *flags, "--json"))

    order = found("order", "--max-order", 3, "--folds", 4, "--history", "p0", "--history", "p1")
    assert (len(order["orders"]), order["folds"], order["graph"]["history"]) == (4, 4, ["p0", "p1"])
    assert [found("clusters", "--k", 3, "--hops", 1)[key] for key in ("k", "hops")] == [3, 1]
    assert found("clusters", "--angle", 30)["angle"] == 30
    (tmp_path / "links.csv").write_text("p0,p1\np1,p2\n")
    hypotheses = found("hypotheses", "--links", tmp_path / "links.csv", "--by", 3, "--model", "forest")
    assert "any link" in [each["name"] for each in hypotheses["hypotheses"]]
    assert [group["name"] for group in hypotheses["groups"]] == ["steps 1 to 2", "step 3 on"]
    table.write_text(table.read_text() + "\nphone,p0 p3 p0" * 300)
    subgroups = found("subgroups", "--feature", "entry", "--depth", 1, "--max-steps", 1000)
    assert subgroups["features"] == ["entry"]
    assert subgroups["steps"] <= 1000


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_an_imported_log_is_mapped_without_a_catalog(tmp_path):
    trail = ["/", "/tea-shop/", "/tea-shop/green.html", "/tea-shop/green/sencha.html"]
    rows = [f"{who},2024-05-01T10:0{step}:00Z,{url}" for who in "ab" for step, url in enumerate(trail)]
    (tmp_path / "views.csv").write_text("\n".join(["visitor,time,url", *rows]))
    data = "--data", tmp_path / "data"
    invoke("import", tmp_path / "views.csv", "--site", "https://tea.example", *data)

    assert footpath("analyze", "map", "--depth", 2, *data).stdout.splitlines() == [
        "  pages      views  visitors",
        "      4          8         2  /",
        "      3          6         2  └─ Tea shop  /tea-shop/",
        "      2          4         2     └─ Green  /tea-shop/green.html",
    ]
    home = json.loads(invoke("analyze", "map", "--json", *data))
    assert home["children"][0]["children"][0]["children"][0]["title"] == "Sencha"


def test_a_file_of_trails_is_mapped_from_its_busiest_page(tmp_path):
    trails = [f"start {kind} basket" for kind in ("tea", "coffee", "cocoa") for _ in range(4)] + ["start help"]
    (tmp_path / "trails.txt").write_text("\n".join(trails))
    home = json.loads(invoke("analyze", "map", tmp_path / "trails.txt", "--json"))
    drinks = home["children"][0]
    assert (home["url"], home["views"], home["visitors"]) == ("start", 38, 13)
    assert (drinks["kind"], {child["url"] for child in drinks["children"]}) == (
        "navigation",
        {"tea", "coffee", "cocoa"},
    )
