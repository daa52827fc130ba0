"""Runs slow analyses in a separate process at low priority, so that they slow neither pages nor the proxy.

`runner.py` is the dashboard's side and `process.py` the other. The work itself is in `footpath.analyses`.
"""
