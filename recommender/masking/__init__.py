"""Keeps out of the view log what is a secret in one URL and a page's id in another.

`urls.clean` removes what is never a page's name. A random segment, a long number or a search may be either, and only
its publicity tells. `shapes` recognises such parts, and `pages` masks them unless the page is *open*: the crawler
reached it, a sitemap lists it, or many visitors of a log opened it.
"""
