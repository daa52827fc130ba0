"""Checking a site and a store before Footpath is put in front of them.

The checks use the proxy's and the crawler's own code, so that they say what those would do.
"""
