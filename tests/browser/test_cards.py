"""How a card shows a price, a date, a version, a language and a picture. The tests write the suggestions."""

import pytest
from playwright.sync_api import expect

from tests.browser.layouts import LONG, SHORT, laid_out
from tests.browser.steps import PHONE, axe_finds, suggestions
from tests.rigs.origin import Answer, page

PRICE = {"amount": "1234.5", "currency": "EUR"}
SHAPES = {"/book": (400, 600), "/title-card": (1200, 630), "/square": (500, 500)}
OPENINGS = {
    "/de": '<html lang="de">',
    "/fi": '<html lang="fi">',
    "/en": '<html lang="en">',
    "/bad": '<html lang="{{ lang }}">',
    "/silent": "<html>",
    "/ar": '<html lang="ar" dir="rtl">',
}
BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def running(module_origin, module_start):
    routes = {path: page("A page").replace('<html lang="en">', opening) for path, opening in OPENINGS.items()}
    for path, (width, height) in SHAPES.items():
        drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"/>'
        routes[path] = Answer(drawing, headers={"Content-Type": "image/svg+xml"})
    routes |= {"/long": laid_out("Long", "", f"<main>{LONG}</main>"), "/short": laid_out("Short", "", SHORT)}
    return module_start("serve", module_origin(routes).url, roles="proxy")


def cards(tab, path, *items, language="en"):
    items = [{"url": f"/{at}", "title": f"Card {at}", "reason": "Related"} | item for at, item in enumerate(items)]
    answer = {"sections": [{"id": "next", "items": items}], "panel": "on", "language": language}
    tab.unroute_all()
    tab.route("**/_footpath/suggest?*", lambda route: route.fulfill(json=route.fetch().json() | answer))
    tab.goto(path)
    expect(suggestions(tab)).to_have_count(len(items))
    return suggestions(tab)


def texts(found):
    return [" ".join(text.split()) for text in found.all_text_contents()]


def test_a_price_and_a_day_are_written_as_in_the_pages_language_in_any_time_zone(running, visitor):
    tab = visitor(running, timezone_id="Pacific/Honolulu", locale="en-GB")
    german, finnish = ["1.234,50 €", "1. März 2024"], ["1 234,50 €", "1.3.2024"]
    for path, labels, expected in [
        ("/de", "de", german),
        ("/fi", "en", finnish),
        ("/silent", "en", finnish),
        ("/en", "de", german),
        ("/en", "en", ["€1,234.50", "1 Mar 2024"]),
        ("/bad", "en", ["€1,234.50", "1 Mar 2024"]),
    ]:
        card = cards(tab, path, {"price": PRICE, "date": "2024-03-01", "language": "fi"}, language=labels)
        assert texts(card.locator(".price, time")) == expected, path
    assert tab.problems == []


def test_what_cannot_be_written_is_left_out_and_the_rest_stays(running, visitor):
    tab = visitor(running)
    found = cards(
        tab,
        "/en",
        {"price": PRICE | {"currency": "€"}, "date": "2024-03-01"},
        {"price": PRICE | {"amount": ""}, "date": "soon", "language": "no such tag!"},
        {"price": {"amount": "1.459", "currency": "USD"}},
    )
    assert texts(found) == ["Card 0Mar 1, 2024", "Card 1", "Card 2$1.459"]
    assert tab.problems == []


def test_another_version_is_marked_and_keeps_its_reason_on_its_card(running, visitor):
    found = cards(visitor(running), "/en", *[{"version": "5.x", "reason": "The current version"}] * 2)
    assert texts(found.locator(".reason")) == ["5.x The current version"] * 2


@pytest.mark.parametrize("path", ["/en", "/ar"])
def test_each_card_has_its_own_language_and_side_and_an_untranslated_line_its_own_direction(running, visitor, path):
    arabic = {"language": "ar-MA", "title": "APT: الأوامر", "description": "Not translated yet."}
    found = cards(visitor(running), path, arabic, {"language": "en", "title": "Why?"}, {"title": "שלום"})
    assert [card.get_attribute("lang") for card in found.all()] == ["ar-MA", "en", None]
    styles = "lines => lines.map(line => getComputedStyle(line)).map(style => `${style.direction} ${style.textAlign}`)"
    drawn = found.locator(".title, .description").evaluate_all(styles)
    assert drawn == ["rtl right", "ltr right", "ltr left", "rtl right"]


@pytest.mark.parametrize(
    ("screen", "rows", "fourth"), [({}, 1, {"picture": "/gone"}), (PHONE, 2, {})], ids=["wide, failing", "narrow, none"]
)
def test_pictures_are_large_and_whole_with_no_grey_box_and_move_nothing(running, visitor, screen, rows, fourth):
    tab, held = visitor(running, **screen), []
    tab.context.route("**/{book,title-card,square,gone}", lambda route: held.append(route))
    found = cards(tab, "/short", *({"picture": path, "price": PRICE} for path in SHAPES), fourth)
    before = found.locator(".title").evaluate_all(BOXES)
    while len(held) < len(SHAPES) + len(fourth):
        tab.evaluate("new Promise(requestAnimationFrame)")
    for route in held:
        route.continue_()
    expect(found.locator("img")).to_have_count(len(SHAPES))
    found.locator("img").evaluate_all("images => Promise.all(images.map(image => image.decode()))")
    assert found.locator(".title").evaluate_all(BOXES) == before
    assert len({box["top"] for box in before}) == rows
    drawn = found.locator("img").evaluate_all(BOXES)
    assert [box["width"] / box["height"] for box in drawn] == pytest.approx([x / y for x, y in SHAPES.values()], 0.01)
    assert drawn[1]["width"] == pytest.approx(before[1]["width"], abs=1)
    grounds = "boxes => boxes.map(box => getComputedStyle(box).backgroundColor)"
    assert set(found.locator(".picture, img").evaluate_all(grounds)) == {"rgba(0, 0, 0, 0)"}
    assert axe_finds(tab) == []


def test_out_of_sight_the_boxes_fit_what_has_loaded_and_few_pictures_are_small(running, visitor):
    tab = visitor(running)
    found = cards(tab, "/long", *[{"picture": "/title-card"}] * 4)
    found.locator("img").evaluate_all("images => Promise.all(images.map(image => image.decode()))")
    tab.evaluate("new Promise(requestAnimationFrame)")
    box, image = found.first.locator(".picture, img").evaluate_all(BOXES)
    assert box["height"] == pytest.approx(image["height"], abs=1)
    found = cards(tab, "/long", {"picture": "/square"}, *[{"picture": "/gone"}] * 3)
    expect(found.locator(".picture:visible")).to_have_count(1)
    assert found.locator(".picture").first.bounding_box()["width"] < 120
