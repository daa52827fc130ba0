"""Slow work. It runs in a process of its own, at low priority, so that it slows neither pages nor the proxy.

`runner.py` is the dashboard's side and `process.py` the other. The work itself is in `footpath.analyses`.
"""
