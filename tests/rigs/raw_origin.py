"""An origin that misbehaves, or behaves in ways that mitmproxy does not expect."""

import contextlib
import socket
import socketserver
import struct
import threading

PAGE = b"<title>t</title><a href=x>"
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n"
OK = HEAD + b"Content-Length: %d\r\n\r\n%b" % (len(PAGE), PAGE)
ANSWERS = {
    b"/hints": b"HTTP/1.1 103 Early Hints\r\nLink: </s.css>; rel=preload\r\n\r\n" + OK,
    b"/old": OK.replace(b"HTTP/1.1", b"HTTP/1.0"),
    b"/until-closed": HEAD + b"\r\n" + PAGE,
    b"/cut": HEAD + b"Content-Length: 999\r\n\r\n" + PAGE,
    b"/trailers": HEAD
    + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\nServer-Timing: a\r\n\r\n" % (len(PAGE), PAGE),
    b"/both": HEAD
    + b"Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(PAGE), PAGE),
    b"/untidy": b"\r\n"
    + OK.replace(b"\r\n", b"\r\nPragma : x\r\nCache Control: x\r\nno colon\r\nContent-Length: 26\r\n", 1),
    b"/304": b"HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked\r\n\r\n",
    b"/204": b"HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\n\r\n",
    b"/refuses": OK.replace(b"200 OK", b"413 Too Large"),
    b"/two-lengths": HEAD + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab",
    b"/old-chunks": b"HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    b"/zeros": OK.replace(b"Length: ", b"Length: 00"),
    b"/listed": OK.replace(b"Length: 26", b"Length: 26, 026"),
    b"/identity": OK.replace(b"Content-Length", b"Transfer-Encoding: identity\r\nContent-Length"),
    b"/hops": OK.replace(
        b"\r\n",
        b"\r\nUpgrade: h2,h2c\r\nConnection: Upgrade, X-Hop\r\nConnection: content-length\r\nx-hop: 1\r\n"
        b"Keep-Alive: timeout=5\r\nProxy-Connection: keep-alive\r\nProxy-Authenticate: Basic\r\nX-Kept: a\rb\0c\r\n",
        1,
    ),
    b"/resets": HEAD + b"\r\n" + PAGE,
    b"/resets.txt": HEAD.replace(b"html", b"plain") + b"\r\n" + PAGE,
    b"/switches": b"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n",
    b"/no-number": OK.replace(b"Length: ", b"Length: +"),
    b"/garbage": b"nonsense\r\n\r\n",
}

RESET = threading.Semaphore(0)  # release it when the start of a "/resets" answer has arrived


class Raw(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError, IndexError):
            path = self.read_path()
            if path == b"/never":
                self.rfile.read()
            self.wfile.write(ANSWERS.get(path, OK))
            if path == b"/then-stale":
                self.read_path()
            if path.startswith(b"/resets") and RESET.acquire(timeout=20):
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                self.rfile.close()
                self.connection.close()
            if path == b"/refuses":
                self.connection.shutdown(socket.SHUT_WR)
                self.rfile.read()

    def read_path(self):
        path = self.rfile.readline().split()[1]
        while self.rfile.readline().strip():
            pass
        return path


@contextlib.contextmanager
def raw_origin():
    """Yields its URL."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Raw) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()
