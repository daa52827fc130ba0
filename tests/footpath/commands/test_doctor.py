import json

from tests.rigs.origin import Answer, page
from tests.rigs.product import footpath


def test_warnings_alone_exit_with_zero(origin, tmp_path):
    done = footpath("doctor", origin({"/": page("Home", "/a")}).url, "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (done.returncode, result["works"]) == (0, True)
    levels = {finding["check"]: finding["level"] for finding in result["findings"]}
    assert levels == dict.fromkeys(["redirects", "answer", "policy", "charset", "crawl", "redis"], "ok") | {
        "compression": "warning",
        "caching": "warning",
    }


def test_a_problem_exits_with_one_and_the_sites_text_cannot_steer_the_terminal(origin, tmp_path):
    site = origin({"/": Answer(page("Home", "/a"), headers={"Content-Encoding": "\x1b[2j"})})
    done = footpath("doctor", site.url, cwd=tmp_path)
    assert done.returncode == 1
    assert "problem  compression  Footpath cannot read ?[2j." in done.stdout
