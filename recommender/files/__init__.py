"""The one reader of users' files: logs, tables of views, trails, topics, weights and `recommend --batch`.

A file passes through `unpacking` (bytes), `text` (lines) and `tables` (header and rows), and `cells` reads what is in
a cell. A new container belongs in `unpacking`, where every kind of file gains it. Only `frames`
imports Polars. What the columns mean is left to the callers.
"""
