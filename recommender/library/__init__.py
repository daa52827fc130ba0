"""The catalogs of all of a browser proxy's sites as one collection, for what no single site's snapshot can answer.

A guest's catalogs hold little more than what people read, so a proxy can keep their words in memory.
"""
