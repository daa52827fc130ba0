from tests.rigs.origin import Answer, page
from tests.rigs.product import footpath


def test_it_sums_up_by_reason(origin, tmp_path):
    server = origin({"/": page("Home", "/a", "/logout", "/gone"), "/a": page("A")})
    done = footpath("crawl", server.url, "--data", tmp_path, crawl_per_second=1000)
    assert done.returncode == 0, done.stderr
    summary = {" ".join(line.split()) for line in done.stdout.splitlines()}
    assert summary == {"2 public", "1 answers 404", "1 acts when followed"}


def test_a_site_that_is_down_is_an_error(origin, tmp_path):
    done = footpath("crawl", origin({"/robots.txt": Answer(status=503)}).url, "--data", tmp_path)
    assert done.returncode == 1
    assert "site is up" in done.stderr
