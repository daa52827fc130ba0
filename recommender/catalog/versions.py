"""The names of a manual's versions, in addresses and in markup."""

import re

RELEASED_NAMES = ("stable", "current", "latest")  # where a site has several, the first is the one to read
UNRELEASED_NAMES = ("next", "dev", "devel", "development", "main", "master", "nightly", "unstable", "beta", "canary")
_NAMES = "|".join((*RELEASED_NAMES, *UNRELEASED_NAMES, "old", "legacy"))
# A folder such as 3.11, 2.x, v2, version-1.0, 5.0-rc1 or stable. A plain number may be anything.
VERSION_NAME = re.compile(
    rf"(?:[a-z]+[-_])?(?:v\d+|v?\d+(?:\.(?:\d+|x))+)(?:[-.]?(?:alpha|beta|rc|dev|pre|lts)[.\d]*)?|{_NAMES}", re.I
)
# The <meta> tags of Docusaurus and DocSearch, Read the Docs, and Antora.
VERSION_TAGS = ("docsearch:version", "docusaurus_version", "readthedocs-version-slug", "page-version")


def version_beside(page: str, other: str) -> str:
    """Return the version in a page's address, if that folder is its only difference from the other address."""
    folders = page.split("/")
    for at, name in enumerate(folders[:-1]):
        if VERSION_NAME.fullmatch(name):
            before, after = (re.escape("/".join(part)) for part in (folders[:at], folders[at + 1 :]))
            same = re.fullmatch(f"{before}/(?:([^/]+)/)?{after}", other)
            # A story may well stand in /latest/ too.
            if same and (not name.isalpha() or VERSION_NAME.fullmatch(same[1] or "")):
                return name
    return ""
