"""Links, main text and events agree on what the main content is."""

import pytest

from recommender.catalog import reader
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules

RESOLVER = Resolver(Site.at("https://example.org"), UrlRules())
SAMPLE = '<p>Join us for the concert on 3 April 2099 at 19:00.</p><p><a href="/sample">Sample</a></p>'
TITLED = "<h1>Library</h1><p>It opens daily.</p>"
PROSE = f"<p>{'Many words. ' * 60}</p>"


def read(html):
    return reader.read(html.encode(), "https://example.org/here", RESOLVER)


def found(template):
    """Whether the sample's link is in the main content, its sentence in the main text, and its event found."""
    reading = read(template.format(SAMPLE))
    [link] = [link for link in reading.links if link.url == "/sample"]
    return link.in_main, any("concert" in sentence for sentence in reading.sentences), bool(reading.events)


@pytest.mark.parametrize("content", [TITLED, "<p>It opens daily.</p>"])
@pytest.mark.parametrize(
    "template",
    [
        '<div class="left-sidebar">{}</div>',
        '<div id="sidebar-right">{}</div>',
        '<div id="secondary">{}</div>',
        '<section class="widget-area">{}</section>',
        '<ol class="top-breadcrumb"><li>{}</ol>',
        '<div class="footer-widgets">{}</div>',
        '<div id="cookie-notice">{}</div>',
        '<div role="Navigation">{}</div>',
        "<nav>{}</nav>",
        "<aside><article>{}</article></aside>",
        "<header>{}</header>",
        "<footer>{}</footer>",
        "<main><p>Welcome.</p><footer>{}</footer></main>",
        "<main><p>Welcome.</p></main>{}",
        "<main><p>Welcome.</p></main><main hidden>{}</main>",
        "<div hidden>{}</div>",
        '<div style="DISPLAY: none">{}</div>',
        "<noscript>{}</noscript>",
    ],
)
def test_what_is_not_content(content, template):
    assert found(content + template) == (False, False, False)


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        '<body class="left-sidebar has-slider">{}',
        '<div class="has-sidebar no-sidebar with-sidebar">{}</div>',
        '<main class="sidebar-left">{}</main>',
        '<div class="sidebar-left"><main>{}</main></div>',
        '<div class="sidebar-left"><h1>Ball</h1>{}</div><p>Imprint</p>',
        f'<div class="sidebar-left"><div class="sidebar">{PROSE}</div><div><h1>Ball</h1>{{}}</div></div>',
        f'<div class="left-sidebar"><div class="sidebar-first">{PROSE}{{}}</div></div><p>Imprint</p>',
        '<header><h1>Site</h1></header><div class="sidebar-left"><h2>Ball</h2>{}</div><div id="footer">Imprint</div>',
        f'<h1>Site</h1><div class="sidebar-left"><h1>Ball</h1>{PROSE}{{}}</div>',
        '<div style="display:none"><h1>Ball</h1>{}</div>',
        "<noscript><h1>Ball</h1>{}</noscript>",
        '<div role="main"></div>{}',
        TITLED + "<article><header>{}</header></article>",
        TITLED + "<article><footer>{}</footer></article>",
        TITLED + '<main><div class="page-header">{}</div></main>',
        TITLED + '<div class="secondary">{}</div>',
        TITLED + '<div role="tabpanel" hidden>{}</div>',
        TITLED + '<div hidden="until-found">{}</div>',
        TITLED + '<div class="accordion-body" style="display:none">{}</div>',
        TITLED + '<div class="panel-collapse" style="display:none">{}</div>',
        TITLED + '<div class="event_description" style="display:none">{}</div>',
        TITLED + '<section id="random-numbers"><h2>Random numbers<a href="#random-numbers">¶</a></h2>{}</section>',
        f'<h1>Minutes</h1><div class="block-views"><div class="views-row">{{}}{"<p><a href=/a>May</a>" * 200}</div>',
        TITLED + f'<section id="memory-views">{PROSE * 5}{{}}</section>',
    ],
)
def test_what_is_content(template):
    assert found(template) == (True, True, True)


def test_a_long_sidebar_beside_a_short_page_is_no_wrapper():
    assert found(f'{TITLED}<div class="sidebar">{PROSE * 5}{{}}</div>') == (False, False, False)
    assert found(f'<div class="sidebar"><h1>Site</h1>{{}}</div>{TITLED}') == (False, False, False)


def test_a_widget_has_links_and_events_but_its_text_is_not_the_pages():
    assert found(TITLED + '<div class="event-teaser">{}</div>') == (True, False, True)


def test_a_carousel_whose_arrows_link_to_it_is_still_a_widget():
    assert found(TITLED + '<div id="carousel"><a href="#carousel">Next</a>{}</div>') == (True, False, True)


@pytest.mark.parametrize("name", ["comments", "comment-list", "related-posts"])
def test_comments_and_related_pages_have_only_links_however_long_they_are(name):
    assert found(f'<p>A short post.</p><div class="{name}">{PROSE * 5}{{}}</div>') == (True, False, False)


@pytest.mark.parametrize("template", ["<blockquote>{}</blockquote>", '<ol class="references"><li>{}</ol>'])
def test_quotations_and_references_are_content_but_announce_nothing(template):
    assert found(TITLED + template) == (True, True, False)
