"""Real nginx and Caddy with Footpath's files, in which only ports and paths are changed."""

import contextlib
import os
import re
import socket
import ssl
import subprocess
from pathlib import Path

from footpath.setup.fronts import Front, caddyfile, nginx_file
from recommender.site import Site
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


@contextlib.contextmanager
def caddy(folder, text, port, plain_port=None):
    """Caddy with this file imported, until the block ends. It gives the root of its own authority."""
    home = folder / f"caddy-{port}"
    home.mkdir()
    (home / "footpath.caddy").write_text(text)
    options, welcome = ["auto_https disable_redirects"], []
    if plain_port:
        options = [f"http_port {plain_port}", f"https_port {port}"]
        welcome = [f":{plain_port} {{", "respond Welcome", "}"]
    options += ["admin off", "skip_install_trust", "default_bind 127.0.0.1"]
    (home / "Caddyfile").write_text("\n".join(["{", *options, "}", *welcome, "import footpath.caddy"]))
    variables = {"PATH": os.environ["PATH"], "HOME": str(home)}
    with (
        (home / "log").open("wb") as log,
        subprocess.Popen(["caddy", "run"], cwd=home, env=variables, stderr=log) as process,
    ):
        try:
            until(lambda: (listens(port) and _has_certificate(port)) or process.poll() is not None)
            assert process.poll() is None, (home / "log").read_text()
            yield next(home.rglob("root.crt"), None)
        finally:
            process.kill()


def _has_certificate(port):
    with contextlib.suppress(OSError):
        return ssl.get_server_certificate(("localhost", port))


def running(server, folder, text, port, plain_port=None):
    """A front server with a file that `footpath setup` wrote, on loopback alone.

    With `plain_port`, the two ports stand for 443 and 80, and the second has a welcome page as in a new installation.
    """
    if server == "caddy":
        return caddy(folder, text, port, plain_port)
    if plain_port:
        text += "server { listen 80 default_server; return 200 Welcome; }"
        text = text.replace("listen 443", f"listen {port}").replace("listen 80", f"listen {plain_port}")
    text = re.sub(r"listen (\d)", r"listen 127.0.0.1:\1", re.sub(r"listen \[::\].*", "", text))
    return nginx(folder, text.replace("/var/cache/nginx-footpath", f"{folder}/{port}-cache"), port)


def front(folder, authority, port, footpath, origin, server="nginx"):
    """A front server at https://localhost:PORT, before these two URLs."""
    site, pem = Site.at(origin, f"https://localhost:{port}"), certificate(folder, authority)
    authority.cert_pem.write_to_path(trusted := folder / "authority.pem")
    filled = Front(site, footpath.removeprefix("http://"), "localhost", str(trusted), (pem, pem))
    return running(server, folder, (caddyfile if server == "caddy" else nginx_file)(filled), port)
