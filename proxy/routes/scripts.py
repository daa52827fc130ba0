"""Serving the browser's scripts."""

import gzip
import hashlib
import re
from importlib import resources

from mitmproxy import http

_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))")


class Script:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._gzipped = gzip.compress(source, mtime=0)
        self._etag = f'W/"{hashlib.sha256(source).hexdigest()[:16]}"'

    def answer(self, request: http.Request, *, may_be_stale: bool = False) -> http.Response:
        # Pages name no version, so that cached pages get a new script within the hour.
        # Once a browser's proxy has gone, asking for a script may take long to fail, and a cached page must not wait.
        caching = "public, max-age=3600" + ", stale-while-revalidate=31536000" * may_be_stale
        headers = {"Cache-Control": caching, "ETag": self._etag, "Vary": "Accept-Encoding"}
        headers |= {"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"}
        if self._etag in request.headers.get("if-none-match", ""):
            response = http.Response.make(304, b"", dict(headers))
            del response.headers["Content-Length"]
            return response
        headers |= {"Content-Type": "text/javascript; charset=utf-8", "X-Content-Type-Options": "nosniff"}
        if not _ACCEPTS_GZIP.search(request.headers.get("accept-encoding", "")):
            return http.Response.make(200, self._source, dict(headers))
        response = http.Response.make(200, self._gzipped, dict(headers))
        response.headers["Content-Encoding"] = "gzip"  # given to make(), it would compress a second time
        return response


def load_scripts() -> dict[str, Script]:
    files = (resources.files("proxy") / "static").iterdir()
    return {file.name: Script(file.read_bytes()) for file in files if file.name.endswith(".js")}
