"""Recognises back offices, logins, previews and edit pages by their URL."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from recommender.urls import PathPatterns
from recommender.urls.vocabulary import any_of

# A common word counts only at the top of a site, and not above a static page: /admin/install.html is a manual's.
_TOP = r"^(?:/index\.php\??)?(?:/[a-z]{2}(?:[-_][a-z]{2})?)?/"
_END = r"/?(?:[?&#;]|$)"
_LOG_IN_OR_OUT = any_of("log_in", "log_out", gap="[-_]?")
_PATHS = (
    r"/(?:wp-admin|phpmyadmin|typo3/(?:index\.php|module|main|login))(?:[/?#]|$)",
    r"/(?:wp-(?:login|signup|activate)|adminer)\.php",
    rf"{_TOP}(?:admin|administrator|umbraco|django-admin|admincp)(?:\.php)?(?![^?#]*\.html?\b)(?:[/?#]|$)",
    rf"{_TOP}(?:ghost|typo3){_END}",
    rf"{_TOP}(?:(?:users?|accounts?|auth|customer/account)/)?{_LOG_IN_OR_OUT}(?:\.[a-z]{{3,4}})?{_END}",
    rf"/\d+/(?:edit|revisions|preview){_END}|{_TOP}node/(?:add|preview)/",
    r"/Special:User(?:Login|Logout)",
)
_PARAMETERS = (
    r"(?:ve)?action=(?:edit|editsource|submit|delete|protect|login|logout)|do=(?:edit|admin|login|logout)",
    r"(?:_|is_?)?preview=(?:true|1)",
    r"(?:preview_(?:id|nonce|theme_id)|elementor-preview|customize_changeset_uuid|x-craft-(?:live-)?preview)=[^&#]*",
    r"(?:fl_builder|et_fb|vc_editable|_storyblok)(?:=[^&#]*)?",
)
_IN_PATH = re.compile("|".join(_PATHS), re.I)
_IN_QUERY = re.compile(rf"[?&;](?:{'|'.join(_PARAMETERS)})(?:[&#;]|$)|[?&]title=Special:User(?:Login|Logout)", re.I)
# A manual or a blog may have a page about one of these.
_ABOUT = re.compile(r"/(?:tags?|category|topics?|docs?)/(?:wp-admin|phpmyadmin)/?$", re.I)
_ORIGIN = re.compile(r"^(?:https?:)?//[^/?#]*", re.I)


class BackOffice:
    """`url in back_office` takes a URL that has not been cleaned, since cleaning drops a preview's parameters."""

    def __init__(self, counted: Iterable[str]) -> None:
        self._counted = PathPatterns(counted)

    def __contains__(self, url: str) -> bool:
        address = _ORIGIN.sub("", url)
        path, mark, query = address.partition("#")[0].partition("?")
        route = mark + query if query.startswith("/") else ""  # index.php?/login/
        in_path = _IN_PATH.search(unquote(path + route)) and not _ABOUT.search(path)
        return bool(in_path or (query and _IN_QUERY.search(mark + unquote(query)))) and address not in self._counted
