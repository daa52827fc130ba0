"""The operator's dashboard.

A page (`pages/`) is one function from a `Query` to a `Report`, which is plain data, and `render/` turns that result
into HTML, JSON and CSV. Only `web/server.py` and `web/access.py` are imported before someone has signed in.
"""
