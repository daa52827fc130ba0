"""Everything that is kept in Redis. docs/storage.md describes the keys and formats.

`Store` is a connection and `SiteStore` one site's share of it; each other module reads and writes one kind of
thing. Keys that are changed together share a hash tag, as Redis Cluster requires.
"""
