"""Firefox."""

import json
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ada_url import URL

from recommender.errors import FootpathError
from recommender.site import port_of

if TYPE_CHECKING:
    from cryptography import x509

_PROGRAMS = ("firefox", "firefox-esr", "org.mozilla.firefox")
_MAC_APP = "Applications/Firefox.app/Contents/MacOS/firefox"
_TOOLBAR = "back-button forward-button stop-reload-button home-button urlbar-container downloads-button".split()
_NO_FIRST_RUN = {
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    # With no notice about telemetry, none may be sent.
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.reportingpolicy.firstRun": False,
    # Being stopped by Footpath can pass for a crash.
    "browser.sessionstore.resume_from_crash": False,
    "toolkit.startup.max_resumed_crashes": -1,
}


def find() -> str | None:
    return next(filter(None, map(shutil.which, [*_PROGRAMS, f"/{_MAC_APP}", str(Path.home() / _MAC_APP)])), None)


def prepare(profile: Path, proxy: str, root: "x509.Certificate") -> list[str]:
    """Set up the profile, and return the browser's flags."""
    _trust(profile, root)
    url = URL(proxy)
    host, port = url.hostname.strip("[]"), port_of(url)
    preferences = _NO_FIRST_RUN | {
        "network.proxy.type": 1,
        "network.proxy.http": host,
        "network.proxy.http_port": port,
        "network.proxy.ssl": host,
        "network.proxy.ssl_port": port,
        "network.proxy.allow_hijacking_localhost": True,
        "network.proxy.no_proxies_on": f"{url.hostname}:{port}",
        "browser.startup.homepage": f"{proxy}/",
    }
    (profile / "user.js").write_text("// Footpath writes this file at every start.\n" + _as_script(preferences))
    if not (profile / "prefs.js").exists():  # what the person may change
        toolbar = json.dumps({"placements": {"nav-bar": _TOOLBAR}})
        (profile / "prefs.js").write_text(_as_script({"browser.uiCustomization.state": toolbar}))
    return ["--no-remote", "--profile", str(profile)]


def _as_script(preferences: Mapping[str, object]) -> str:
    return "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())


def _trust(profile: Path, root: "x509.Certificate") -> None:
    from cryptography.hazmat.primitives.serialization import Encoding

    from proxy.forward.authority import SessionRoot

    if not shutil.which("certutil"):
        raise FootpathError("Setting up Firefox needs certutil. Install libnss3-tools, nss-tools or Homebrew's nss.")
    if not (profile / "cert9.db").exists():
        _certutil(profile, "-N", "--empty-password")
    # The earlier root, and the authorities that Firefox has noted under it.
    for name in re.findall(r"^(Footpath .*?) +\S*,\S*,\S* *$", _certutil(profile, "-L"), re.MULTILINE):
        _certutil(profile, "-D", "-n", name)
    _certutil(profile, "-A", "-t", "C,,", "-n", SessionRoot.NAME, given=root.public_bytes(Encoding.DER))


def _certutil(profile: Path, *arguments: str, given: bytes = b"") -> str:
    # It asks at the terminal for a profile's primary password, if there is one.
    command = ["certutil", "-d", f"sql:{profile}", *arguments]
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    if done.returncode:
        problem = " ".join(done.stderr.decode(errors="replace").split())
        raise FootpathError(f"Cannot set up Firefox ({problem}). Delete cert9.db in {profile}, then try again.")
    return done.stdout.decode(errors="replace")
