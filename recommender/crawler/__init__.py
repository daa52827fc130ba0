"""Fetching pages for the catalog: which, when, and whether each is public."""
