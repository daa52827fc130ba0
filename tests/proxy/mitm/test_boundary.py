"""Only proxy/mitm/ may import more of mitmproxy than its addon API."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[3]
# What hooks are given, and what mitmproxy's API reference documents.
ADDON_API = ("ctx", "http", "tcp", "tls", "flow", "connection", "proxy.server_hooks", "addonmanager.Loader")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{prefix}{alias.name}." for alias in node.names)


def test_the_rest_of_the_source_keeps_to_the_addon_api():
    allowed = tuple(f"mitmproxy.{name}." for name in ADDON_API)
    reaching = {
        str(path.parent.relative_to(ROOT))
        for package in ("footpath", "proxy", "recommender")
        for path in (ROOT / package).rglob("*.py")
        for name in imported(path)
        if name.startswith(("mitmproxy", "h11.")) and not name.startswith(allowed)
    }
    assert reaching == {"proxy/mitm"}
