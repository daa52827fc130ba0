from hypothesis import given
from hypothesis import strategies as st
from mitmproxy.http import Headers

from proxy.mitm.speedups import _get_header, _has_header, _set_header

NAMES = st.sampled_from(["Vary", "vary", "ETag", "é"])


@given(st.lists(st.tuples(NAMES.map(str.encode), st.binary(max_size=4))), NAMES | NAMES.map(str.encode))
def test_a_header_is_found_as_mitmproxy_finds_it(fields, name):
    headers = Headers(fields)
    assert _get_header(headers, name, "absent") == headers.get(name, "absent")
    assert _has_header(headers, name) == (name in headers)


@given(st.lists(st.tuples(NAMES.map(str.encode), st.binary(max_size=4))), NAMES, st.sampled_from(["é\udc80", b"b"]))
def test_a_header_is_set_as_mitmproxy_sets_it_and_is_then_found(fields, name, value):
    ours, theirs = Headers(fields), Headers(fields)
    _get_header(ours, name)
    _set_header(ours, name, value)
    theirs[name] = value
    assert ours.fields == theirs.fields
    assert _get_header(ours, name) == theirs[name]
