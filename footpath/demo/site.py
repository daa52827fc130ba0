"""Renders the sample site as it stands at a given moment."""

from datetime import datetime

import jinja2

from footpath.demo.content import HOME, SamplePage, pages

LOG_ENTRY_SECONDS = 10 * 60
SECTIONS = {
    "/study/": "Study",
    "/research/": "Research",
    "/facilities/": "Facilities",
    "/news/": "News",
    "/events/": "Events",
    "/about/": "About",
}
NOT_FOUND = SamplePage(
    path="/404/",
    title="This page is off the chart",
    summary="It may have moved, or the link may be wrong.",
    topics=(),
    art="sea",
    access="noindex",
    body='<p>Take a new bearing from the <a href="/">home page</a>.</p><div data-footpath-slot="next"></div>',
)

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("footpath.demo"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render(page: SamplePage, now: datetime, error: str | None = None) -> bytes:
    everything = pages()
    newest = int(now.timestamp()) // LOG_ENTRY_SECONDS
    html = _TEMPLATES.get_template(page.template).render(
        page=page,
        pages=everything,
        sections=SECTIONS,
        today=now.date(),
        ancestors=[everything[path] for path in sorted(everything) if _is_above(path, page.path)],
        log=[page.log[(newest - age) % len(page.log)] for age in range(3)] if page.log else [],
        error=error,
    )
    return html.encode()


def sitemap(origin: str) -> bytes:
    urls = [origin + page.path for page in pages().values() if page.access == "public"]
    return _TEMPLATES.get_template("sitemap.xml").render(urls=urls).encode()


def _is_above(path: str, other: str) -> bool:
    return path not in (HOME, other) and other.startswith(path)
