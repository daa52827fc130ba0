"""Real nginx with the shipped files, in which only addresses and paths are changed."""

import contextlib
import os
import socket
import subprocess
from pathlib import Path

from tests.rigs.product import until

DEPLOY = Path(__file__).parents[2] / "deploy"


def free_port():
    """A port that a server can bind, and that the system gives to no one else for a minute.

    The closed connection leaves it in TIME_WAIT. A port that is merely unused may be taken before the server starts.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def shipped(name, changes):
    text = (DEPLOY / name).read_text()
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, str(new))
    return text


@contextlib.contextmanager
def nginx(folder, http, port):
    """One worker with this `http` block, until the block ends."""
    kinds = "client_body proxy fastcgi uwsgi scgi".split()
    paths = "".join(f"{kind}_temp_path {folder}/{port}-{kind};" for kind in kinds)
    user = "user root;" if os.geteuid() == 0 else ""  # nobody else may enter the folder
    file, log = folder / f"nginx-{port}.conf", folder / f"nginx-{port}.log"
    file.write_text(
        f"daemon off; {user} pid {folder}/{port}.pid; events {{}} http {{ {paths} access_log off;\n{http}}}"
    )
    with subprocess.Popen(["nginx", "-e", log, "-c", file]) as process:
        try:
            until(lambda: listens(port) or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.terminate()


def certificate(folder, authority):
    path = folder / "site.pem"
    authority.issue_cert("localhost", "127.0.0.1").private_key_and_cert_chain_pem.write_to_path(path)
    return path


def front(folder, authority, port, footpath, origin, plain_port=None):
    """deploy/nginx.conf at https://localhost:PORT, before these two URLs."""
    pem = certificate(folder, authority)
    changes = {
        "server 127.0.0.1:8080;": f"server {footpath.removeprefix('http://')};",
        "server 127.0.0.1:3000;": f"server {origin.removeprefix('http://')};",
        "listen 80;": f"listen 127.0.0.1:{plain_port or free_port()};",
        "listen 443 ": f"listen 127.0.0.1:{port} ",
        "www.example.org": "localhost",
        "/var/cache/nginx-footpath": folder / f"{port}-cache",
        "/etc/ssl/site/fullchain.pem": pem,
        "/etc/ssl/site/key.pem": pem,
    }
    return nginx(folder, shipped("nginx.conf", changes), port)
