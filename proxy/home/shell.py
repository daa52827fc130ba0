"""What every page at the proxy's address has: the head, the style, the navigation and the security headers."""

import functools
from pathlib import Path

import jinja2
from markupsafe import Markup
from mitmproxy import http

from proxy import answers
from proxy.forward import SIDE_PORT
from proxy.home.call import Call
from proxy.routes import reading

_FOLDER = Path(__file__).parent
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
    f"frame-ancestors 'none'; connect-src 'self' http://*:{SIDE_PORT} https://*:{SIDE_PORT}"
)
HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, our own forms would send no Origin
    "X-Frame-Options": "DENY",
}
_FILES = *(_FOLDER / "static").iterdir(), reading.STYLE
STATIC = {f"/_footpath/home/{file.name}": file for file in _FILES if file.suffix in _TYPES}
NAVIGATION = ("Set-up", "#set-up"), ("Sites", "#sites")  # each a label, and a place on the first page

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render(template: str, **values: object) -> Markup:
    return Markup(_templates.get_template(template).render(values))


def page(call: Call, *parts: Markup, title: str = "", status: int = 200) -> http.Response:
    html = render("shell.html", home=call.home, navigation=NAVIGATION, title=title, parts=parts)
    return answers.private(html.encode(errors="replace"), "text/html; charset=utf-8", status)


def problem(call: Call, status: int, text: str) -> http.Response:
    return page(call, render("problem.html", text=text, home=call.home), title="That did not work", status=status)


async def static(call: Call) -> http.Response:
    file = STATIC[call.request.path.partition("?")[0]]
    return answers.private(_content(file), f"{_TYPES[file.suffix]}; charset=utf-8")


_content = functools.cache(Path.read_bytes)
