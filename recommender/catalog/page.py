"""The catalog's record of a page."""

from msgspec import Struct


class Link(Struct, frozen=True, array_like=True, gc=False):
    id: str  # as in the page's data-fp attribute
    url: str  # a page of this site (it begins with "/"), or the address of another site
    text: str
    heading: str  # the nearest heading above the link
    in_main: bool  # in the page's own content, not in its menus, header or footer


class Page(Struct, kw_only=True, omit_defaults=True):
    url: str
    public: bool
    href: str = ""  # what to link to, where the cleaned `url` is not itself the address that answers
    refusal: str = ""  # why it is not public
    title: str = ""
    links: tuple[Link, ...] = ()
    same_as: str = ""  # the page that this one redirects to or names as canonical
