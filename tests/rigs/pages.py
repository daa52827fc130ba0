"""Taking Footpath's insertions out of a page."""

import re

INSERTED = re.compile(
    rb' data-fp="[0-9a-f]{8}-\d+"|<script data-footpath [^>]*></script>|<noscript data-footpath>.*?</noscript>', re.S
)


def original(page):
    return INSERTED.sub(b"", page)
