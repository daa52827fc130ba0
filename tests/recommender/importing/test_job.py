import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from recommender.errors import FootpathError
from recommender.importing import staging
from recommender.importing.staging import Staging
from recommender.masking.pages import sensitive_parts
from recommender.store import open_pages
from recommender.store.catalog import CatalogWriter
from recommender.store.pseudonyms import imported_visitor, permanent_key
from recommender.store.views import erasure, imports, log
from recommender.store.views.columns import packed, write_export
from recommender.store.views.table import EARLIEST, LATEST, LogReader
from recommender.urls import UrlRules
from recommender.view import View
from tests.rigs.countries import write_database
from tests.rigs.logs import START, line
from tests.rigs.views import read_views

DAY = 86_400
CROWD = [line(n, f"/{n % 7}", address=f"192.0.2.{n % 90}") for n in range(200)]


def report_views(importer, *seconds):
    times = [(START + second) * 10**6 for second in seconds]
    log.append(importer.site, [View(time.to_bytes(16), 5, time, time, "/live", scrolls=1) for time in times])


def export(importer):
    out = io.BytesIO()
    write_export(read_views(importer.site), "example.org", out)
    return out.getvalue()


def test_each_line_is_kept_or_has_a_reason(importer):
    dropped = {
        "unreadable": "hello\n",
        "time": line(60 * 365 * DAY, "/a"),
        "other_site": "blog.example.org:80 " + line(0, "/a"),
        "method": line(0, "/a", method="POST"),
        "status": line(0, "/a", status=404),
        "not_a_page": line(0, "/a.CSS?v=1"),
        "robot": line(0, "/a", agent="Googlebot/2.1"),
        "url": line(0, "/" + "a" * 2000),
        "excluded": line(0, "/admin/users"),
    }
    kept = line(0, "/b/index.html?token=abc", "/admin", status=304) + line(1, "/v1.2", "https://search.test/?q=me")
    report = importer(kept + "".join(dropped.values()), settings={"exclude": ("/admin",)})
    assert (report.lines, report.kept, report.dropped) == (11, 2, dict.fromkeys(dropped, 1))
    assert importer.views("url", "source", "referrer") == [("/b/", None, None), ("/v1.2", None, "search.test")]


def test_a_page_named_after_a_script_is_kept_and_a_script_is_not(importer):
    importer(line(0, "/topics/node.js") + line(1, "/app.js"))
    assert importer.views("url") == [("/topics/node.js",)]


def test_an_id_is_kept_only_where_many_visitors_or_the_crawler_found_it(importer):
    popular, linked, secret = (f"/p/{digit}f14e45fceea167a5a36dedd4bea2543" for digit in "123")
    CatalogWriter(importer.site).set_reached([linked], True)
    halves = ["".join(line(n, popular, address=f"192.0.2.{n}") for n in range(at, at + 5)) for at in (0, 5)]
    first = importer(*halves, line(20, linked, secret) + line(21, secret, popular) * 30)
    assert set(importer.views("url", "source")) == {(popular, None), (linked, "/p/_masked_"), ("/p/_masked_", popular)}
    importer(line(DAY, popular))
    assert importer.views("url")[-1] == (popular,)

    CatalogWriter(importer.site).set_reached([secret], True)
    assert importer(line(21, secret, popular) * 30).kept == 0, "a line is known whatever its page is now called"
    imports.undo(importer.site, first.number)
    parts = [*sensitive_parts(popular, UrlRules()), *sensitive_parts(linked, UrlRules())]
    assert open_pages.among(importer.site, parts) == ({linked}, set())


def test_further_visitors_at_one_address_are_a_crowd_for_that_day_and_page(importer):
    office = [line(n, "/b" if n == 3 else "/a", address=f"2001:db8:0:1::{n + 1}") for n in range(4)]
    importer("".join(office) + line(5, "/a", address="192.0.2.7") + line(DAY, "/a", address="2001:db8:0:1::3"))
    assert [crowd for (crowd,) in importer.views("crowd")] == [0, 1, 2, 0, 0, 0]


def test_equal_lines_are_views_and_equal_files_are_not(importer):
    assert importer(line(0, "/a") * 2, line(0, "/a") * 2).kept == 2
    assert importer(line(0, "/a") * 3).kept == 1
    assert importer(line(0, "/a") * 3).number is None
    assert len(importer.views()) == 3


def test_a_table_keeps_its_visits_its_order_and_known_pseudonyms(importer):
    importer("visitor,visit,time,url\n" + "".join(f"ann,{n // 20},5,/{n}\n" for n in range(40)))
    ann = imported_visitor(permanent_key(importer.store), "ann")
    assert importer.views("visitor", "visit", "url") == [(ann, n // 20, f"/{n}") for n in range(40)]


def test_ids_stay_the_same_from_release_to_release(importer):
    importer("visitor,time,url\nann,5,/a\n")
    assert importer.views("view", "visitor") == [
        (bytes.fromhex("b588ba2a25e15010a079ffa6e239a016"), 0x90C5AC5E0DEDE1BC)
    ]


@pytest.mark.slow
def test_an_interrupted_import_is_completed(importer, monkeypatch):
    store = Staging._store
    with monkeypatch.context() as patch:
        patch.setattr(Staging, "_store", lambda *given: store(*given) if given[2] < 8 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            importer("".join(CROWD))
    part = len(importer.views())
    assert 0 < part < 200
    assert importer("".join(CROWD)).kept == 200 - part
    assert [record.finished for record in imports.listed(importer.site)] == [False, True]


@pytest.mark.slow
def test_imports_at_once_double_nothing(importer):
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(importer, ["".join(CROWD)] * 4))
    assert sum(report.kept for report in reports) == len(importer.views()) == 200


@pytest.mark.slow
def test_a_table_notices_an_undo(importer):
    table = LogReader(importer.site)
    importer("".join(CROWD[:120]))
    before = importer.views()
    second = importer("".join(CROWD[100:]))
    assert table.refresh()
    assert imports.listed(importer.site)[1].shared == {1: 20}
    imports.undo(importer.site, second.number)
    assert table.refresh()
    assert table.between(EARLIEST, LATEST).drop("stored").rows() == before
    assert not log.is_empty(importer.site)
    imports.undo(importer.site, 1)
    assert table.refresh()
    assert table.between(EARLIEST, LATEST).is_empty()
    assert log.is_empty(importer.site)


@pytest.mark.slow
def test_an_export_comes_back_the_same(importer):
    report_views(importer, DAY, DAY + 5)
    importer("".join(CROWD) + line(300, "/a") + line(300, "/b", "/a") + line(300, "/c", "/a"))
    importer("visitor,visit,time,url\nann,x,5,/z\nann,x,5,/y\n")
    first = export(importer)
    assert importer(first).dropped == {"known": 208}
    importer.store.redis.flushall()
    assert importer(first, site=None).kept == 208
    assert export(importer) == first
    assert importer(line(DAY + 1, "/live")).dropped == {"tracked": 1}


@pytest.mark.slow
def test_a_dry_run_counts_the_same_and_changes_nothing(importer):
    importer.store.redis.flushall()
    assert importer("".join(CROWD), dry_run=True).kept == 200
    assert importer.store.redis.keys() == []
    importer("".join(CROWD[:50]))
    assert importer("".join(CROWD), dry_run=True).dropped == {"known": 50}
    assert len(importer.views()) == 50


def test_a_load_balancer_is_pointed_out(importer):
    assert not importer("".join(CROWD)).notes
    assert "X-Forwarded-For" in importer("".join(line(n, "/a") for n in range(200))).notes[0]


@pytest.mark.parametrize(
    ("text", "site"),
    [
        ("visitor,time,url\nann,5,https://Bücher.example/a\n", "xn--bcher-kva.example"),
        (line(0, "/a", "https://search.test/") + line(1, "/") + line(2, "/b", "/a"), "example.org"),
        (line(0, "/a") * 3 + line(0, "http://probe.test/"), imports.UNNAMED),
    ],
)
def test_the_file_names_the_site(importer, text, site):
    assert importer(text, site=None).kept
    assert importer.store.site_names() == [site]


def test_several_sites_need_a_choice(importer):
    both = "example.org " + line(0, "/a") + "other.test " + line(0, "/b")
    with pytest.raises(FootpathError, match="--site"):
        importer(both, site=None)
    importer.store.add_site("example.org")
    assert importer(both, site=None).dropped == {"other_site": 1}


@pytest.mark.slow
def test_the_unnamed_site_takes_the_first_name(importer):
    importer("".join(CROWD[:50]), site=None)
    assert importer("".join(CROWD)).kept == 150
    assert importer.store.site_names() == ["example.org"]
    assert imports.sizes(importer.site) == {1: 50, 2: 150}
    assert not importer.store.redis.keys("*unnamed*")


def test_a_host_is_one_site_with_and_without_www(importer):
    importer(CROWD[0], site="www.example.org")
    assert importer(CROWD[0] + CROWD[1]).site == "www.example.org"
    assert imports.name_site(importer.store, "example.org") == "www.example.org", "as when it is first served"
    assert (importer.store.site_names(), len(importer.views())) == (["example.org"], 2)
    report_views(importer, DAY)
    assert imports.name_site(importer.store, "www.example.org") is None


def test_staff_and_their_pages_are_left_out_of_a_log(importer):
    log_format = '$remote_addr - - [$time_local] "$request" $status $size "$http_referer" "$http_cookie"'
    text = line(0, "/a", agent="a=1; editor=ann") + line(1, "/a", address="203.0.113.5") + line(2, "/wp-admin/")
    settings = {"staff_addresses": ("203.0.113.0/24",), "staff_cookies": ("editor",)}
    report = importer(text + line(3, "/a", agent="a=1"), log_format=log_format, settings=settings)
    assert (report.kept, report.dropped) == (1, {"staff": 2, "back_office": 1})


def test_a_bare_name_is_a_robots_only_in_a_log_that_names_browsers(importer):
    assert importer(line(0, "/a", agent="9f86d081")).kept == 1
    assert importer(line(1, "/a", agent="node") + line(2, "/a")).dropped == {"robot": 1}


def test_a_log_gives_the_fields_that_the_tracker_does(importer, tmp_path):
    database = write_database(tmp_path / "countries.mmdb", {"country": {"iso_code": "SE"}})
    text = line(0, "/?s=Green+tea&utm_campaign=spring&utm_medium=mail")
    importer(text, settings={"country_database": str(database), "search_terms": True})
    assert importer.views("url", "search", "campaign", "utm_medium", "browser", "language", "country", "events") == [
        ("/?s=_masked_", "green tea", "spring", "mail", "Firefox", None, "SE", None)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("shard", [0, 8, 15])
def test_an_undo_stops_an_import_that_is_about_to_write(importer, monkeypatch, shard):
    def undo_then_pack(views, own, *rest):
        if own == shard:
            imports.undo(importer.site, 1)
        return packed(views, own, *rest)

    monkeypatch.setattr(staging, "packed", undo_then_pack)
    with pytest.raises(FootpathError, match="undone while it ran"):
        importer("".join(CROWD))
    assert (importer.views(), imports.listed(importer.site)) == ([], [])


def test_an_erasure_holds_against_an_import_that_is_about_to_write_and_moves_with_the_site(importer, monkeypatch):
    table, ann = "visitor,time,url\nann,5,/a\nbob,5,/b\n", imported_visitor(permanent_key(importer.store), "ann")
    waiting = [ann]

    def erase_then_pack(views, *rest):
        if ann in views["visitor"] and waiting:
            erasure.erase(importer.store.site(imports.UNNAMED), waiting.pop())
        return packed(views, *rest)

    monkeypatch.setattr(staging, "packed", erase_then_pack)
    assert importer(table, site=None).dropped == {"erased": 1}
    assert importer(table).dropped == {"erased": 1, "known": 1}
    assert importer.views("url") == [("/b",)]
