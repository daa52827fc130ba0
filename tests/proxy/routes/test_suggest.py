import pytest

from recommender.translations import translated
from tests.rigs.origin import Answer, page
from tests.rigs.product import suggested, until, walk

LINKED = [f"/p{n}" for n in range(8)]


def members_only(asked):
    return page("Members", "/") if asked.headers["Cookie"] == "member=1" else Answer(page("Log in"), 403)


@pytest.fixture(scope="module")
def site(module_origin):
    return module_origin(
        {
            "/": page("Home", *LINKED, "/members", ("/logout", "Log out")),
            **{path: page(f"Page {path}", "/", *LINKED) for path in LINKED},
            "/members": members_only,
            "/logout": page("Bye"),
            "/draft": page("Draft"),
        }
    )


@pytest.fixture(scope="module")
def running(module_start, site):
    started = module_start("serve", site.url, labels={"next": "Weiter"}, suggestions=20)
    until(lambda: len(suggested(started.client(), "/")) == len(LINKED))
    return started


def test_what_people_do_comes_first_and_private_pages_never(running, site):
    for number in range(12):
        for destination in ("/members", "/draft", "/logout", *["/p6"] * (number < 5)):
            walk(running.client(number), "/", destination)
    until(lambda: suggested(running.client(), "/")[0] == "/p6")
    assert sorted(suggested(running.client(), "/")) == LINKED
    assert not {"/logout", "/draft"} & set(site.paths())


def test_no_answer_tells_what_a_colleague_read(running):
    reader, colleague, stranger = running.client(50), running.client(50), running.client(53)
    walk(reader, "/p1", "/p2")
    assert {"/p1", "/p2"} <= set(suggested(colleague, "/p3")) == set(suggested(colleague, "/p3", seen=""))
    assert not {"/p3", "/p4"} & set(suggested(colleague, "/p3", seen="/p4"))
    for route in ("suggest", "map", "calendar", "prefetch"):
        path = f"/_footpath/{route}?url=/p3"
        until(lambda path=path: colleague.get(path).json() == stranger.get(path).json())  # a refit may come between


def test_pages_of_a_remembered_visitors_other_tabs_are_left_out_at_once(running):
    client = running.client(54, cookies={"footpath": "5" * 32})
    walk(client, "/p1", "/p2")
    assert not {"/p1", "/p2", "/p3"} & set(suggested(client, "/p3"))


def test_an_anonymous_answer_is_private_and_has_no_history(running):
    response = running.client(51).get("/_footpath/suggest?url=/")
    assert response.headers["cache-control"] == "private, no-store"
    answer = response.json()
    assert [section["id"] for section in answer["sections"]] == ["next"]
    assert suggested(running.client(51), "/", "map", slots="news,map"), "a flat site's map shows only in a slot"
    assert (answer["visitor"], answer["labels"]["next"]) == ("anonymous", "Weiter")
    assert all(item["title"] and item["reason"] for item in answer["sections"][0]["items"])


def test_only_a_caller_that_gives_the_status_is_refused_sections_for_a_private_page(running):
    client = running.client(52)
    assert suggested(client, "/draft")
    assert suggested(client, "/draft", status=200) == []
    assert suggested(client, "/draft", status=404)
    pages = [client.get("/p1"), client.get("/gone"), client.get("/draft"), client.get("/p1?s=x"), client.post("/p1")]
    assert ["<noscript data-footpath><nav" in found.text for found in pages] == [True, True, False, False, False]


def test_a_missing_index_file_is_told_from_a_missing_page(running):
    client = running.client(55)
    assert suggested(client, "/index.htm", status=404, seen="/")[0] == "/"
    assert suggested(client, f"{running.url}/p1/index.html?utm_source=mail", status=404)[0] == "/p1"
    assert "/p1" not in suggested(client, "/p1?utm_source=mail", status=404)  # it has gone since the crawl


def test_the_language_is_the_one_asked_for_or_the_pages_or_the_sites(start, origin):
    def written(language, *links):
        return page(language, *links).replace('lang="en"', f'lang="{language}"')

    site = origin({"/": written("", "/fr", "/more"), "/fr": written("fr-CA", "/suite"), "/suite": written("fr")})
    client = start("serve", site.url, locale="de-AT").client()
    until(lambda: suggested(client, "/fr", status=200) and suggested(client, "/suite", status=200))
    for query, language in [("url=/fr", "fr"), ("url=/fr&lang=ja", "ja"), ("url=/", "de")]:
        answer, labels = client.get(f"/_footpath/suggest?seen=&{query}").json(), translated(language)
        assert answer["labels"]["title"] == labels["title"]
        assert answer["sections"][0]["items"][0]["reason"] in labels.values()
    assert f'<nav aria-label="{translated("fr")["next"]}">' in client.get("/fr").text


def test_any_site_may_link_to_the_privacy_page_but_not_frame_it_or_ask_what_was_chosen(running):
    client = running.client(headers={"Sec-Fetch-Site": "cross-site", "Accept-Language": "sv, nl-BE;q=0.8"})
    answer = client.get("/_footpath/privacy")
    assert f"<h1>{translated('nl')['privacy']}</h1>" in answer.text
    assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
    assert '<html lang="en"' in client.get('/_footpath/privacy?lang="><b>').text
    assert client.get("/_footpath/visitor").status_code == 403


@pytest.mark.parametrize("query", ["", "?url=", "?url=/&status=x", "?url=https://other.test/"])
def test_a_bad_question(running, query):
    assert running.client().get(f"/_footpath/suggest{query}").status_code == 400


def test_with_a_crawler_login_each_visitor_is_offered_what_the_site_opens_to_them(start, site):
    running = start("serve", site.url, crawl_headers={"Cookie": "member=1"}, suggestions=20)
    until(lambda: "/members" in suggested(running.client(cookies={"member": "1"}), "/"))
    until(lambda: sorted(suggested(running.client(), "/")) == LINKED)
    assert sorted(suggested(running.client(cookies={"member": "0"}), "/")) == LINKED
    assert running.client().get("/_footpath/suggest?url=/members&status=200").json()["panel"] == "off"
    assert "<noscript data-footpath></noscript>" in running.client().get("/").text

    running.stop()
    client = start("serve", site.url, suggestions=20).client()
    assert "/members" not in until(lambda: suggested(client, "/")), "the old snapshot outlives the login"


def test_with_the_panel_off_it_only_observes(start, site):
    running = start("serve", site.url, panel="off")
    walk(running.client(), "/")
    home = running.client().get("/").text
    assert 'data-panel="off"' in home
    assert "<noscript" not in home
    assert suggested(running.client(), "/") == []
    assert len(running.views()) == 1
