"""Browsers from Snap and Flatpak, which cannot reach a profile in the data folder."""

import hashlib
import re
from pathlib import Path

_SCRIPT_BYTES = 8192


def profile_folder(program: str, usual: Path) -> Path:
    """Return `usual`, or a folder that stands for it where a confined browser may write."""
    path = Path(program)
    with path.open("rb") as file:
        start = file.read(_SCRIPT_BYTES)
    # Ubuntu's /usr/bin/firefox and Flatpak's launchers are scripts.
    script = start.decode(errors="replace") if start.startswith(b"#!") else ""
    links = f"{path} {path.readlink() if path.is_symlink() else ''}"
    name = f"footpath-{hashlib.sha256(bytes(usual)).hexdigest()[:8]}"
    if snap := re.search(r"/snap/bin/([\w-]+)", f"{links} {script}"):
        return Path.home() / "snap" / snap[1] / "common" / name
    if flatpak := re.search(r"flatpak run\b.*?\s'?(\w+(?:\.[\w-]+){2,})", script):
        return Path.home() / ".var" / "app" / flatpak[1] / "data" / name
    return usual
