"""A page's record, and reading one. Only pages that an anonymous crawl finds public are ever suggested.

`reader` is the way in. `document` walks the parsed page once, and `regions` says which parts are its main content.
The links, `main_text`, `published` and `events` are all read from that one walk.
"""
