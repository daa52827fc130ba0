"""Fetching pages for the catalog: which, when, and whether each is public.

`runner` is the way in, and `scheduler` picks the next page. `examiner` judges a page by its own response, `reach` finds
which pages are linked or listed, and `ledger` combines the two and saves the result.
"""
