"""The templates, and the files under /static/. They hold no data, so they need no sign-in."""

import functools
import zlib
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import PurePath

import jinja2
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


@functools.cache
def _files() -> dict[str, Traversable]:
    return {
        **{file.name: file for file in (resources.files("footpath.dashboard.render") / "static").iterdir()},
        "charts.js": resources.files("recommender") / "analysis" / "charts.js",
        "plotly.js": resources.files("recommender") / "analysis" / "plotly.min.js",
    }


@functools.cache
def address(name: str) -> str:
    """Return a static file's address. It changes with the content, so browsers can cache it for good."""
    return f"/static/{name}?v={zlib.crc32(_files()[name].read_bytes()):08x}"


def answer(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _files():
        raise HTTPException(404, "There is no such file.")
    headers, kind = {"Cache-Control": "max-age=31536000, immutable"}, _TYPES.get(PurePath(name).suffix)
    return Response(_files()[name].read_bytes(), headers=headers, media_type=kind)


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("footpath.dashboard.render"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals["static"] = address
