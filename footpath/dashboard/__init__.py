"""The operator's dashboard.

A page (`pages/`) is one function from a `Query` to a `Result`, which is plain data. The frame turns that one result
into HTML, JSON and CSV. `server.py` and `access.py` stay light; the rest is imported once someone has signed in.
"""
