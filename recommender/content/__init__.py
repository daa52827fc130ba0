"""The content model, from the catalog alone: each page's kind, its related pages, and the best pages below each hub.

It needs no visits, so it serves a site from the first minute and a page from its first day. `model` holds the result,
and is all that a proxy imports. `fitting` makes it.
"""
