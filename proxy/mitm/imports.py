"""Importing only the addons that a worker uses. mitmproxy's package loads them all, with Flask and an LDAP client."""

import importlib.util
import sys

import mitmproxy


def skip_default_addons() -> None:
    """Register the package without running it. This saves 13 MB, and is for a process that runs no mitmproxy tool."""
    if "mitmproxy.addons" not in sys.modules and (spec := importlib.util.find_spec("mitmproxy.addons")):
        vars(mitmproxy)["addons"] = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
