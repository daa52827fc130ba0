"""What reports are broken down by: campaign, browser, language, country, search, events and links taken.

Each module turns something that is never stored, such as an address or a User-Agent, into a coarse value that is.
The proxy and the importer use the same functions. None means unknown, and "" means that there was none.
"""
