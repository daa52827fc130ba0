"""Redis as a provider runs it: on a port, with an ACL, perhaps behind one address that can be led elsewhere."""

import contextlib
import select
import socket
import socketserver
import subprocess
import threading

import redis

from recommender.store.redis.local_server import server_program
from tests.rigs.front import free_port
from tests.rigs.product import until


class Managed:
    """`admin` may do everything."""

    def __init__(self, folder, *flags):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        (folder := folder / f"redis-{self.port}").mkdir()
        own = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", folder, "--repl-diskless-sync-delay", "0"]
        self.process = subprocess.Popen([server_program(), *own, *flags], stdout=subprocess.DEVNULL)
        self.admin = redis.Redis("127.0.0.1", self.port, protocol=2)
        until(self._answers, pause=0.01)

    def _answers(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def url_for(self, *rules):
        """The URL of a user with these rules."""
        self.admin.execute_command("ACL", "SETUSER", "footpath", "reset", "on", ">secret", *" ".join(rules).split())
        return self.url.replace("//", "//footpath:secret@")

    def close(self):
        self.process.kill()
        self.process.wait()


class Relay(socketserver.ThreadingTCPServer):
    """One address. A new connection goes to `target`, and `edit` may change what the client sends."""

    daemon_threads = True

    def __init__(self, target, edit=lambda sent: sent):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self._edit = target, edit
        self.url = f"redis://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, client, _):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.target.port)) as server:
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                server.sendall(self._edit(data)) if ready is client else client.sendall(data)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
