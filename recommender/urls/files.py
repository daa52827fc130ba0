"""Recognising images, scripts, feeds and downloads by their names."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

# Both `re` and Polars read these patterns, so they have no look-around.
_FILE_ENDINGS = """
    css map wasm webmanifest jsonld xml xsl rss atom rdf txt csv tsv ics vcf md5 axd ttf otf woff woff2 eot
    png jpg jpeg jpe gif webp avif svg svgz ico bmp tif tiff xbm xpm heic psd eps ps
    mp3 mp4 m4a m4v m4s m3u8 mpd vtt mpg mpeg mov avi wmv webm mkv flv swf wav ogg ogv oga opus flac aiff
    pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub zip gz tgz bz2 xz zst 7z rar tar jar exe msi dmg deb rpm apk
    iso bin whl
"""
# These also end the names of things that pages are about: Node.js, package.json, console.log, example.com.au.
_UNSURE_ENDING = r"\.(?:js|mjs|cjs|ts|json|ya?ml|conf|log|asc|cur|au|pkg|gem|patch|diff)"
_FILE = re.compile(
    rf"(?i)^[^?#;]*(?:\.(?:{'|'.join(_FILE_ENDINGS.split())})"
    r"|/(?:_?static|assets|dist|js|wp-content|wp-includes)/[^?#;]*\.(?:m?js|json))(?:[?#;]|$)"
    r"|^/(?:_footpath|\.well-known|wp-json|_next|cdn-cgi)/|/admin-ajax\.php|[?&](?:feed|flav|format)=(?:rss|atom)"
)
_MAYBE_FILE = rf"(?i)^[^?#;]*(?:{_UNSURE_ENDING}|/(?:feed|rss|atom)/?)(?:[?#;]|$)"
_PAGE_ABOUT_A_SCRIPT = (
    r"(?i)^[^?#;]*/(?:(?:topics?|tags?|tagged|categor(?:y|ies)|wiki|package)/[a-z][^/.?#;]*"  # /topics/node.js
    r"|(?:blog|posts?|articles?|news)/(?:[a-z]+-){2,}[a-z]\w*)\.js(?:[?#;]|$)"  # /blog/why-we-chose-vue.js
)


def is_file(url: str) -> bool:
    """Whether the name alone shows that a URL is an image, a script, a feed or a download, and not a web page."""
    return bool(_FILE.search(url))


def is_probably_file(urls: "pl.Expr") -> "pl.Expr":
    """`is_file` for a column of URLs whose content types are unknown, with a guess at names that can be either.

    The crawler settles /app.js or /feed by fetching it. In a log nearly all such names are files.
    """
    matches = urls.str.contains
    return matches(_FILE.pattern) | (matches(_MAYBE_FILE) & ~matches(_PAGE_ABOUT_A_SCRIPT))
