"""A small real web server for tests to put behind the proxy or before the crawler."""

import contextlib
import ssl
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Asked:
    method: str
    path: str
    headers: Message
    body: bytes


@dataclass
class Answer:
    """`body` is text, bytes, or an iterator of bytes that is sent in chunks."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


def page(title, *links, body="", head=""):
    """A page with links given as `href` or `(href, text)`."""
    pairs = [(link, f"to {link}") if isinstance(link, str) else link for link in links]
    anchors = "".join(f'<p><a href="{href}">{text}</a></p>' for href, text in pairs)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        '<meta name="viewport" content="width=device-width">'
        f"{head}</head><body><main><h1>{title}</h1>{anchors}{body}</main></body></html>"
    )


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def respond(self):
        origin = self.server.origin
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = Asked(self.command, self.path, self.headers, body)
        origin.asked.append(asked)
        answer = origin.routes.get(self.path, origin.routes.get(self.path.partition("?")[0]))
        if callable(answer):
            answer = answer(asked)
        if answer is None:
            answer = Answer(page("Not found"), 404)
        self.send(answer if isinstance(answer, Answer) else Answer(answer))

    do_GET = do_HEAD = do_POST = do_PUT = do_OPTIONS = respond  # noqa: N815

    def send(self, answer):
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        whole = isinstance(body, bytes)
        framing = {"Content-Length": len(body)} if whole else {"Transfer-Encoding": "chunked"}
        self.send_response(answer.status)
        for name, values in {"Content-Type": "text/html; charset=utf-8", **framing, **answer.headers}.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        if whole:
            self.wfile.write(body)
            return
        for chunk in filter(None, body):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class Origin:
    """`routes` maps a path to text, bytes, an Answer, or a function from Asked to one of those."""

    def __init__(self, routes=None, authority=None, host="127.0.0.1"):
        self.routes = {"/favicon.ico": Answer(status=204), **(routes or {})}
        self.asked = []
        self._server = ThreadingHTTPServer((host, 0), Handler)
        self._server.origin = self
        self._server.block_on_close = False
        self.port = self._server.server_address[1]
        self.url = f"http://{host}:{self.port}"
        if authority is not None:
            context = self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert("localhost", "127.0.0.1").configure_cert(context)
            self._server.socket = context.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
            self.url = f"https://localhost:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def paths(self):
        return [asked.path for asked in self.asked]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
