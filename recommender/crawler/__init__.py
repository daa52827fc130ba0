"""Fetching pages for the catalog: which, when, and whether each is public.

`runner` is the way in. A `crawl` is a `scheduler`, which reads all of one's own site, or a `guest`, which reads what
people open on another's and their `neighbours`. `checker` judges a page by its own response, `reach` finds which pages
are linked or listed, and `state` combines the two and saves the result. `revisits` says when a page is due, `frontier`
which goes first, and `limit` which are kept. A new page costs one page's work: whatever reads every page is paced by
the size of the site.
"""
