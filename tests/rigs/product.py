"""The real `footpath` command, run as a user would run it."""

import contextlib
import io
import json
import os
import re
import signal
import socket
import ssl
import subprocess
import sys
import time
import uuid
from pathlib import Path
from unittest import mock

import httpx
import psutil
from typer.testing import CliRunner

from footpath.storage import chosen_site, open_store
from recommender.settings import Settings
from recommender.store.views.columns import write_export
from tests.rigs.views import read_views

FOOTPATH = str(Path(sys.executable).with_name("footpath"))
ALL_ROLES = "proxy,learner,dashboard"
BROWSER = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36"
# These clients speak plain HTTP, and each would otherwise load the certificates of all authorities.
_PLAIN = {"verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "trust_env": False}


def until(condition, seconds=30, pause=0.05):
    """Return the first true result of `condition`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(pause)
    return result


def are_gone(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))


def environment(settings):
    # Real processes keep Polars's threads, so that a result which depends on their order still shows.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("FOOTPATH_", "POLARS_MAX"))}
    return inherited | {
        f"FOOTPATH_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in settings.items()
    }


def footpath(*arguments, cwd=None, stdin=None, **settings):
    return subprocess.run(
        [FOOTPATH, *map(str, arguments)],
        env=environment(settings),
        cwd=cwd,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=100,
        check=False,
    )


def invoke(*arguments, cwd=".", stdin=None, **settings):
    """The output of a command that must succeed. It runs in this process, which saves a second or two of imports."""
    from footpath.commands.app import app

    with contextlib.chdir(cwd), mock.patch.dict(os.environ, environment(settings), clear=True):
        done = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


class Running:
    """`footpath serve` or `footpath demo` on free ports. `url` is the proxy's address.

    Give `roles="proxy"` where nothing has to be crawled or learned: a learner doubles the cost of starting.
    It has a dashboard only with `roles=ALL_ROLES`. Then `dashboard_link` signs a browser in.
    """

    def __init__(self, folder, *arguments, **settings):
        self.data = folder / "data"
        self._log = folder / f"output-{uuid.uuid4().hex}"
        quick = {
            "listen": "127.0.0.1:0",
            "admin": "127.0.0.1:0",
            "roles": "proxy,learner",
            "refresh_seconds": 0.2,
            "crawl_per_second": 200,
        }
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [FOOTPATH, *arguments, "--data", self.data],
                env=environment(quick | settings),
                cwd=folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait(self):
        until(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.output
        found = re.search(r"(?:Browse|Proxy) +(http://[^/\s]+)", self.output)
        self.url = found and found[1]
        found = re.search(r"Dashboard +((http://[^/\s]+)\S*)", self.output)
        self.dashboard_link, self.admin_url = found.groups() if found else (None, None)
        return self

    @property
    def output(self):
        return self._log.read_text()

    def client(self, number=100, **options):
        """A visitor. Those with different numbers have different browsers, and so different pseudonyms."""
        headers = {"User-Agent": BROWSER.format(number), **options.pop("headers", {})}
        return httpx.Client(base_url=self.url, headers=headers, timeout=20, **_PLAIN | options)

    def connect(self):
        """A bare connection to the proxy."""
        return socket.create_connection(("127.0.0.1", int(self.url.rpartition(":")[2])), timeout=40)

    def admin(self):
        """A client of the admin listener, with the token that Footpath made."""
        headers = {"Authorization": f"Bearer {(self.data / 'admin-token').read_text().strip()}"}
        return httpx.Client(base_url=self.admin_url, headers=headers, timeout=60, **_PLAIN)

    def operator(self):
        """A client that has signed in by the printed link, as a browser does. Give it addresses like `log?page=a`."""
        client = httpx.Client(headers={"Origin": self.admin_url}, timeout=60, **_PLAIN)
        answer = client.post(f"{self.admin_url}/sign-in", data={"token": self.dashboard_link.partition("#key=")[2]})
        client.base_url = self.admin_url + answer.raise_for_status().json()["path"]
        return client

    def views(self, site=None, redis=""):
        """What `footpath export` writes, without the cost of a process each time that a test looks."""
        out = io.BytesIO()
        with open_store(Settings(data=str(self.data), redis=redis)) as store:
            if store.site_names():
                chosen = chosen_site(store, site)
                write_export(read_views(chosen), chosen.name, out)
        return [json.loads(line) for line in out.getvalue().splitlines()]

    def child(self, role):
        """The process id of the child with this role."""
        return next(child.pid for child in psutil.Process(self.process.pid).children() if role in child.cmdline())

    def stop(self, how=signal.SIGTERM):
        if self.process.poll() is None:
            self.process.send_signal(how)
        return self.process.wait(30)


def report(url, **fields):
    return {"view": uuid.uuid4().hex, "url": url, **fields}


def walk(client, *pages, **fields):
    for url in pages:
        client.post("/_footpath/events", json=[report(url, **fields)]).raise_for_status()


def suggested(client, url, section="next", **query):
    sections = client.get("/_footpath/suggest", params={"url": url, **query}).raise_for_status().json()["sections"]
    return [item["url"] for found in sections if found["id"] == section for item in found["items"]]
