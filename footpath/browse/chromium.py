"""Chromium and Chrome."""

import contextlib
import hashlib
import json
import os
import shutil
import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING

from recommender.errors import FootpathError

if TYPE_CHECKING:
    from cryptography import x509

_FLATPAKS = ("org.chromium.Chromium", "com.google.Chrome")
_FIRST_PREFERENCES = {"browser": {"show_home_button": True}, "homepage_is_newtabpage": False}
# The profile's own certificates, as in Chromium's components/server_certificate_database.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS meta(key LONGVARCHAR NOT NULL UNIQUE PRIMARY KEY, value LONGVARCHAR);
INSERT OR IGNORE INTO meta VALUES ('version', '1'), ('last_compatible_version', '1');
CREATE TABLE IF NOT EXISTS certificates(
    sha256hash_hex TEXT PRIMARY KEY, der_cert BLOB NOT NULL, trust_settings BLOB NOT NULL);
"""
_TRUSTED = bytes.fromhex("0a020803")  # the protocol buffer {trust {trust_type: TRUSTED}}


def find() -> str | None:
    from recommender.crawler.rendering import chromium_path  # it imports the crawler

    return chromium_path() or next(filter(None, map(shutil.which, _FLATPAKS)), None)


def prepare(profile: Path, proxy: str, root: "x509.Certificate") -> list[str]:
    """Set up the profile, and return the browser's flags."""
    own = profile / "Default"
    own.mkdir(exist_ok=True)
    if not (own / "Preferences").exists():
        (own / "Preferences").write_text(json.dumps(_FIRST_PREFERENCES))
    _trust(own / "ServerCertificate", root)
    return [
        f"--user-data-dir={profile}",
        f"--proxy-server={proxy}",
        # Loopback would bypass the proxy. The later rule wins.
        f"--proxy-bypass-list=<-loopback>;{proxy.removeprefix('http://')}",
        f"--homepage={proxy}/",
        "--no-first-run",
        "--no-default-browser-check",
        "--disable-search-engine-choice-screen",
        "--hide-crash-restore-bubble",
        "--disable-background-mode",  # or it may outlive its last window
        *(["--no-sandbox"] if os.geteuid() == 0 else []),  # its sandbox does not start as root
    ]


def _trust(file: Path, root: "x509.Certificate") -> None:
    from cryptography.hazmat.primitives.serialization import Encoding

    from proxy.forward.authority import SessionRoot

    der = root.public_bytes(Encoding.DER)
    try:
        with contextlib.closing(sqlite3.connect(file, timeout=2)) as database, database:
            database.executescript(_SCHEMA)
            database.execute("DELETE FROM certificates WHERE instr(der_cert, ?)", [SessionRoot.NAME.encode()])
            row = hashlib.sha256(der).hexdigest(), der, _TRUSTED
            database.execute("INSERT INTO certificates(sha256hash_hex, der_cert, trust_settings) VALUES (?, ?, ?)", row)
    except sqlite3.Error as error:
        raise FootpathError(f"Cannot write {file} ({error}). Close the browser that uses it, or delete it.") from None
