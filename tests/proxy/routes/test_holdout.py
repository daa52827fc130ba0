import json

from tests.rigs.product import invoke, suggested, until, walk

SITE = {
    "/": '<!doctype html><title>Home</title><main><a href="/a">A</a> <a href="/b">B</a></main>',
    "/a": "<!doctype html><title>A</title><main>One page.</main>",
    "/b": "<!doctype html><title>B</title><main>Another page.</main>",
}


def test_a_held_out_visitor_gets_the_same_page_and_no_sections_and_the_log_says_so(origin, start, tmp_path):
    running = start("serve", origin(SITE).url, holdout=0.5, mark_links=True, roles=["proxy", "learner"])
    opted_out = running.client(headers={"Sec-GPC": "1"})
    until(lambda: len(suggested(opted_out, "/")) == 2)

    visitors, unserved = [running.client(100 + number) for number in range(40)], {}
    for number, visitor in enumerate(visitors):
        walk(visitor, "/", scrolls=number)
        answer = visitor.get("/_footpath/suggest?url=/").json()
        unserved[number] = not answer["sections"]
        assert ("marks" in answer) != unserved[number]
        assert bool(suggested(visitor, "/")) != unserved[number]
    held, served = (next(visitors[n] for n in unserved if unserved[n] == arm) for arm in (True, False))
    until(lambda: held.get("/").content == served.get("/").content)

    held.post("/_footpath/consent", json={"choice": "remember"}).raise_for_status()
    walk(held, "/a")
    assert suggested(held, "/a")

    *views, remembered = exported = running.views()
    assert {view["scrolls"]: view["held_out"] for view in views} == unserved
    assert {view["holdout"] for view in views} == {0.5}
    assert (remembered["holdout"], remembered["held_out"]) == (None, False)

    file, other = tmp_path / "views.jsonl", tmp_path / "other"
    file.write_text("".join(json.dumps(view) + "\n" for view in exported))
    invoke("import", file, "--data", other)
    assert [json.loads(line) for line in invoke("export", "--data", other).splitlines()] == exported
