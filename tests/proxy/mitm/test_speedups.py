from hypothesis import given
from hypothesis import strategies as st
from mitmproxy.http import Headers

from proxy.mitm.speedups import _get_header, _has_header

NAMES = st.sampled_from(["Vary", "vary", "ETag", "é"])


@given(st.lists(st.tuples(NAMES.map(str.encode), st.binary(max_size=4))), NAMES | NAMES.map(str.encode))
def test_a_header_is_found_as_mitmproxy_finds_it(fields, name):
    headers = Headers(fields)
    assert _get_header(headers, name, "absent") == headers.get(name, "absent")
    assert _has_header(headers, name) == (name in headers)
