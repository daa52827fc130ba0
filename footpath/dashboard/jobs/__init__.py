"""Slow work. It runs in a process of its own, at low priority, so that it slows neither pages nor the proxy.

`runner.py` is the dashboard's side, `process.py` the other, and `tasks.py` the work.
"""
