"""The operator's own work, which is not traffic: `back_office` knows its pages, and `members` its people.

The proxy and the importer both leave these out.
"""
