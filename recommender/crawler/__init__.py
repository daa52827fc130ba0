"""Fetching pages for the catalog: which, when, and whether each is public.

`runner` is the way in, and `scheduler` picks the next page. `checker` judges a page by its own response, `reach` finds
which pages are linked or listed, and `state` combines the two and saves the result.
"""
