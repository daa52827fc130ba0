"""Writes what a release made of files that it misread: `python -m tests.promises.make_misread RELEASE COMMAND...`.

COMMAND runs that release's `footpath`. The archive gets each file, and a backup of a store that imported only it.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.rigs.vendors import EXPORTS, HITS, LOGS, WITHOUT_SOURCES, lines

_FOLDER = Path(__file__).parent / "format-1"
ARCHIVES = {"0.1.0": _FOLDER / "misread.tar.xz", "0.2.0": Path(__file__).parent / "misread-0.2.0.tar.xz"}
_END = ' %>s %U%q "%{User-Agent}i"'


def _written(start, when):
    return lines(
        lambda hit: f'{hit.address} {hit.at(when)} {hit.status} {hit.url} "{hit.agent}"', HITS + HITS[:1]
    ), start + _END


FILES = {
    "0.1.0": {
        **{name: (LOGS[name], None) for name in ("private head", "caddy", "traefik", "cloudfront's JSON")},
        "matomo": (WITHOUT_SOURCES["matomo's page"], None),
        "lost zone": _written("%h %{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t", "%d/%b/%Y %T.250 +0100"),
        "midnight": _written("%h %{%F}t %{%T}t", "%F %T"),
    },
    "0.2.0": {
        **{name: (LOGS[name], None) for name in ("caddy behind a cdn", "forwarded late", "cloudflare's edge first")},
        **{name: (EXPORTS[name], None) for name in ("posthog's persons", "posthog's devices")},
    },
}


def main(release, *command):
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(ARCHIVES[release], "w:xz") as archive:
        for number, (name, (text, log_format)) in enumerate(FILES[release].items()):
            (folder := Path(scratch, str(number))).mkdir()
            (folder / "file").write_text(text)
            (folder / "format").write_text(json.dumps(log_format))
            data, options = ("--data", folder / "data"), ("--format", log_format) if log_format else ()
            subprocess.run([*command, "import", folder / "file", "--site", "example.org", *options, *data], check=True)
            subprocess.run([*command, "backup", folder / "backup", *data], check=True)
            for part in ("file", "format", "backup"):
                archive.add(folder / part, f"{name}/{part}")


if __name__ == "__main__":
    main(*sys.argv[1:])
