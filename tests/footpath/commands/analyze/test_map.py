import json

from tests.rigs.product import footpath, invoke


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
