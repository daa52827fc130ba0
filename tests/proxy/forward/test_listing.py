import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proxy.forward.listing import with_scheme, with_site
from recommender.errors import FootpathError
from recommender.site import Site, as_guest

LISTED = as_guest([Site.at("https://wiki.test/ops/")])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" docs.python.org/3/ ", "https://docs.python.org/3/"),
        ("wiki.test:8443/go?to=http://a", "https://wiki.test:8443/go?to=http://a"),
        ("localhost:8000", "http://localhost:8000"),
        ("[::1]:8000/docs", "http://[::1]:8000/docs"),
        *((same, same) for same in ("http://wiki.test", "ftp://a.test", "/usr/share/doc", "./docs", "two words")),
    ],
)
def test_a_bare_address_gets_a_scheme(typed, meant):
    assert with_scheme(typed) == meant


@pytest.mark.parametrize(
    ("address", "says"),
    [
        ("https://www.wiki.test", "count as one site"),
        ("http://wiki.test", "named by its host"),
        ("https://*.test", "not a host name"),
        ("https://a.test:4", "keeps port 4"),
        ("https://me:word@a.test", "holds a login"),
        ("javascript:alert(1)", "not a web address"),
    ],
)
def test_what_cannot_be_added_is_explained(address, says):
    with pytest.raises(FootpathError, match=says):
        with_site(LISTED, address)


@given(st.text("ab.:/[]@*'<é1 \n", max_size=12))
def test_whatever_is_typed_is_refused_or_leaves_the_others_listed(typed):
    with contextlib.suppress(FootpathError):
        first, new = with_site(LISTED, with_scheme(typed))
        assert first == LISTED[0]
        assert len((new.origin + new.home).split()) == 1
