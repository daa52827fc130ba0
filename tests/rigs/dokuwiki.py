"""Debian's DokuWiki under PHP's own server, on loopback, with its settings and data in a folder of the test's."""

import hashlib
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import httpx

from tests.rigs.product import BROWSER, until

INSTALLED = Path("/usr/share/dokuwiki")
MEMBERS_ONLY = (("*", "@ALL", 0), ("*", "@user", 2))
_DATA = "attic cache index locks log media media_attic media_meta meta pages tmp sessions"
# Without the first two it would ask other hosts for updates and names.
_SETTINGS = {"updatecheck": 0, "dnslookups": 0, "useacl": 1, "useheading": 1, "title": "Team wiki", "license": ""}
_SETTINGS["indexdelay"] = 0  # or a page is marked noindex for five days after each change
# Under PHP's own server, index.php routes requests itself, and below a folder it never ends. Elsewhere it redirects.
_PREPEND = """<?php define('DOKU_CONF', __DIR__ . '/');
if (basename($_SERVER['SCRIPT_NAME']) == 'index.php') { header('Location: doku.php'); exit; }
"""


def password_of(user):
    return f"{user}-password"


class DokuWiki:
    """A running wiki, to be used in `with`.

    `pages` maps an id such as `hr:salaries` to wiki text, and the home page is `start`. `users` maps a name to its
    groups besides `user`. `acl` has rows such as `("hr:*", "@hr", 1)`: 0 refuses, 1 lets read and 2 lets edit.
    `below` is a folder such as `/wiki/`, which is then the path of its cookies. `settings` go into `local.php`:
    with `userewrite=2` a page is at `doku.php/ID` and not at `doku.php?id=ID`.

    It refuses a page with status 200 and "Permission Denied", under the page's own title.
    """

    def __init__(self, folder, pages, users=None, acl=MEMBERS_ONLY, below="/", **settings):
        assert INSTALLED.exists(), "DokuWiki is not installed: ./run test installs it"
        self.below, self._folder, self._settings = below, Path(folder), _SETTINGS | settings
        self._conf, self._data, self._log = (self._folder / name for name in ("conf", "data", "php.log"))
        for made in (self._conf, *(self._data / name for name in _DATA.split())):
            made.mkdir(parents=True)
        local = json.dumps(self._settings | {"savedir": str(self._data)})
        (self._conf / "local.json").write_text(local)
        (self._conf / "local.php").write_text(
            "<?php $conf = array_merge($conf, json_decode(file_get_contents(__DIR__ . '/local.json'), true));"
        )
        (self._conf / "prepend.php").write_text(_PREPEND)
        self.set_users(users or {})
        self.set_acl(acl)
        for name, text in pages.items():
            self.edit(name, text)
        self._start()

    def _start(self):
        root = self._folder / "root"
        link = root / self.below.strip("/")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(INSTALLED)
        options = {
            "auto_prepend_file": self._conf / "prepend.php",
            "session.save_path": self._data / "sessions",
            "allow_url_fopen": 0,
            "opcache.enable_cli": 1,
        }
        defined = [f"-d{name}={value}" for name, value in options.items()]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                ["php", *defined, "-S", "127.0.0.1:0", "-t", root],
                env=os.environ | {"PHP_CLI_SERVER_WORKERS": "4"},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            self.origin = until(lambda: re.search(r"\((http://127\.0\.0\.1:\d+)\) started", self._log.read_text()))[1]
        except AssertionError:
            self.close()
            raise
        self.url = self.origin + self.below

    def path(self, name):
        """A page's address without the origin."""
        return f"{self.below}doku.php{'/' if self._settings.get('userewrite') == 2 else '?id='}{name}"

    def edit(self, name, text):
        """Make or change a page."""
        file = self._data / "pages" / f"{name.replace(':', '/')}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        # DokuWiki compares whole seconds to tell whether its cached rendering is stale.
        changed = max(time.time(), file.stat().st_mtime) + 1 if file.exists() else time.time() - 60
        file.write_text(text)
        os.utime(file, (changed, changed))

    def set_users(self, users):
        lines = (
            f"{name}:{hashlib.md5(password_of(name).encode()).hexdigest()}:{name.title()}:{name}@example.org:"
            + ",".join(["user", *groups])
            for name, groups in users.items()
        )
        (self._conf / "users.auth.php").write_text("\n".join(lines) + "\n")

    def set_acl(self, acl):
        (self._conf / "acl.auth.php").write_text("".join(f"{pages}\t{who}\t{level}\n" for pages, who, level in acl))

    def cookie(self, user):
        """The Cookie header of a new session of this user."""
        form = {"do": "login", "u": user, "p": password_of(user)}
        with httpx.Client(trust_env=False, headers={"User-Agent": BROWSER.format(100)}) as client:
            assert client.post(self.origin + self.path("start"), data=form).status_code == 302, "the login failed"
            return "; ".join(f"{cookie.name}={cookie.value}" for cookie in client.cookies.jar)

    def log_in(self, tab, user, origin=None):
        """Fill in the login form in a Playwright page. `origin` is a reverse proxy's address."""
        tab.goto(f"{origin or self.origin}{self.below}doku.php?id=start&do=login")
        tab.fill("#dw__login [name=u]", user)
        tab.fill("#dw__login [name=p]", password_of(user))
        tab.click("#dw__login [type=submit]")
        tab.wait_for_selector("li.user", state="attached")

    def requests(self):
        """The status and the address of each GET so far."""
        return [(int(status), path) for status, path in re.findall(r"\[(\d{3})\]: GET (\S+)", self._log.read_text())]

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)  # the group is the server and its workers
        self._process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
