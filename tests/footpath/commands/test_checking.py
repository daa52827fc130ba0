import json

import pytest

from tests.rigs.origin import Answer, page
from tests.rigs.product import footpath


@pytest.mark.slow
def test_warnings_alone_exit_with_zero(origin, tmp_path):
    done = footpath("doctor", origin({"/": page("Home", "/a")}).url, "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (done.returncode, result["works"]) == (0, True)
    levels = {finding["check"]: finding["level"] for finding in result["findings"]}
    assert levels == dict.fromkeys(
        ["redirects", "answer", "policy", "charset", "addresses", "crawl", "redis"], "ok"
    ) | {
        "compression": "warning",
        "caching": "warning",
    }


@pytest.mark.slow
def test_a_problem_exits_with_one_and_the_sites_text_cannot_steer_the_terminal(origin, tmp_path):
    site = origin({"/": Answer(page("Home", "/a"), headers={"Content-Encoding": "\x1b[2j"})})
    done = footpath("doctor", site.url, cwd=tmp_path)
    assert done.returncode == 1
    assert "problem  compression  Footpath cannot read ?[2j." in done.stdout


@pytest.mark.slow
def test_it_sums_up_by_reason(origin, tmp_path):
    server = origin({"/": page("Home", "/a", "/logout", "/gone"), "/a": page("A")})
    done = footpath("crawl", server.url, "--data", tmp_path, crawl_per_second=1000)
    assert done.returncode == 0, done.stderr
    summary = {" ".join(line.split()) for line in done.stdout.splitlines()}
    assert summary == {"2 public", "1 answers 404", "1 acts when followed"}


@pytest.mark.slow
def test_a_site_that_is_down_is_an_error(origin, tmp_path):
    done = footpath("crawl", origin({"/robots.txt": Answer(status=503)}).url, "--data", tmp_path)
    assert done.returncode == 1
    assert "site is up" in done.stderr


@pytest.mark.slow
def test_a_url_and_its_saved_file_read_alike(origin, tmp_path):
    html = page("Café", ("/a", "First"), ("/a", "Second"))
    server = origin({"/old": Answer(status=301, headers={"Location": "/new"}), "/new": html})
    (tmp_path / "saved.html").write_text(html)
    found = json.loads(footpath("inspect", server.url + "/old", "--json", crawl_headers={"Cookie": "a=1"}).stdout)
    assert found == json.loads(footpath("inspect", tmp_path / "saved.html", "--json").stdout)
    assert (found["title"], found["events"]) == ("Café", [])
    assert [(link["id"][-2:], link["url"], link["text"]) for link in found["links"]] == [
        ("-0", "/a", "First"),
        ("-1", "/a", "Second"),
    ]
    assert not any(asked.headers["Cookie"] for asked in server.asked)


@pytest.mark.slow
def test_a_price_and_a_date_are_shown(tmp_path):
    price = '<meta property="product:price:amount" content="9.5"><meta property="product:price:currency" content="EUR">'
    (tmp_path / "a.html").write_text(page("Kettle", head=price))
    (tmp_path / "b.html").write_text(page("Baker", body="<p>4 May 2026<p>This position has been filled."))
    assert json.loads(footpath("inspect", tmp_path / "a.html", "--json").stdout)["price"] == {
        "amount": "9.50",
        "currency": "EUR",
    }
    assert "Date: 2026-05-04\nIt is sold out or over" in footpath("inspect", tmp_path / "b.html").stdout


def test_page_text_stays_text_in_the_table(tmp_path):
    (tmp_path / "a.html").write_text(page("[/bold]\x1b]0;x\x07", ("/a", "[red]:smile:")))
    shown = footpath("inspect", tmp_path / "a.html").stdout
    assert "[/bold]" in shown
    assert "[red]:smile:" in shown
    assert "\x1b" not in shown


@pytest.mark.slow
def test_what_cannot_be_read_gets_one_line(origin, tmp_path):
    (tmp_path / "blank").touch()
    cases = {tmp_path / "none": "Cannot read", tmp_path / "blank": "is empty", origin().url + "/none": "answers 404"}
    for source, words in cases.items():
        done = footpath("inspect", source)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert words in done.stderr


@pytest.mark.slow
def test_events_are_listed_once_a_locale_settles_their_day(tmp_path):
    (tmp_path / "a.html").write_text(page("Quiz", body="<p>Join us on 03/04/2021 at 7pm.<p>Venue: Hall"))
    unsettled = footpath("inspect", tmp_path / "a.html", "--json")
    assert (unsettled.returncode, json.loads(unsettled.stdout)["events"]) == (0, [])
    assert "03/04/2021” is ambiguous" in unsettled.stderr
    [event] = json.loads(footpath("inspect", tmp_path / "a.html", "--json", locale="en-US").stdout)["events"]
    assert event.items() >= {"name": "Quiz", "start": "2021-03-04T19:00:00", "end": None, "place": "Hall"}.items()
