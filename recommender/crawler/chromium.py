"""Finding the system's Chromium."""

import shutil
from pathlib import Path

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_MAC_APPS = ("Chromium", "Google Chrome")


def installed() -> str | None:
    """Return the path of Chromium or Chrome. On macOS they are not on the PATH."""
    folders = Path("/Applications"), Path("~/Applications").expanduser()
    apps = (str(folder / f"{app}.app/Contents/MacOS/{app}") for app in _MAC_APPS for folder in folders)
    return next(filter(None, map(shutil.which, [*_NAMES, *apps])), None)
