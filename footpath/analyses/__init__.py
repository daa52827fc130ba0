"""Runs the analyses for the commands, the dashboard and Python, so that all three give the same results.

`sources` reads trails from a file or a store, `study` runs an analysis on them, and `reports` turns any result into
words, tables and charts. The methods themselves are in `recommender.analysis`. Each is imported only when it runs:
`analyze order` on a file must not wait for Polars or scikit-learn.
"""
