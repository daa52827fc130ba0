"""Everything that reaches below mitmproxy's addon API, which is why its minor version is pinned.

Importing changes nothing. Footpath's behaviour is in subclasses, which `layers` chooses for each connection to a
served site. Only `speedups` and `imports` alter mitmproxy itself, and only when Footpath's own worker calls them.
tests/proxy/mitm/test_upgrade.py fails when a new mitmproxy changes anything that this package relies on.
"""
