"""Preparing a message's head for the next hop, by RFC 9110 section 7.6 and RFC 9112. Fields in, fields out.

mitmproxy closes both connections of an exchange when either message says so. So `close` is passed on.
"""

import re
from collections.abc import Iterable

type Fields = list[tuple[bytes, bytes]]
type Members = dict[bytes, list[bytes]]  # the members of some list-valued fields, by lower-case name

_HOP_BY_HOP = frozenset(b"connection keep-alive proxy-connection proxy-authenticate te trailer upgrade".split())
_OF_RESPONSE = _HOP_BY_HOP | {b"content-length", b"transfer-encoding"}
# Were Connection allowed to remove the length or the host, the next hop would read the message differently from us.
_NOT_NAMED = _OF_RESPONSE | {b"close", b"host"}
# After a switch to one of these, requests would reach the origin unread, with any forwarding headers.
_CARRIES_REQUESTS = re.compile(rb"(?:h2c?|http|tls)(?![a-z])")
_FIELD = re.compile(rb"^([!#$%&'*+.^_`|~\w-]+)[ \t]*:[ \t]*(.*)", re.M)
_FOLD = re.compile(rb"\n[ \t]+")
_STATUS_LINE = re.compile(rb"(HTTP/1\.[01])\s+(\d+)")
_AS_SPACES = bytes.maketrans(b"\r\n\0", b"   ")
_AS_SPACES_IN_LINES = bytes.maketrans(b"\r\0", b"  ")


def request_fields(fields: Iterable[tuple[bytes, bytes]], *, is_http10: bool) -> Fields:
    """Return the fields of a request that are the origin's to see."""
    forwarded, own = _split([(name, value.translate(_AS_SPACES)) for name, value in fields], _HOP_BY_HOP)
    options = own.get(b"connection", ())
    if b"upgrade" in options and not is_http10 and (protocols := _protocols(own)):
        forwarded += [(b"Connection", b"Upgrade"), (b"Upgrade", protocols)]
    elif b"close" in options:
        forwarded.append((b"Connection", b"close"))
    return forwarded


def response_head(lines: list[bytearray], *, is_head: bool, may_switch: bool) -> bytes | None:
    """Return the head with the fields that a browser would read, and one way to tell where the body ends.

    Return None if it switches to a protocol that was not asked for. mitmproxy refuses any other fault that remains.
    """
    first, _, rest = _FOLD.sub(b" ", b"\n".join(lines)).translate(_AS_SPACES_IN_LINES).partition(b"\n")
    version, status = found.groups() if (found := _STATUS_LINE.match(first)) else (b"", b"")
    fields, own = _split(_FIELD.findall(rest), _OF_RESPONSE)
    if status in (b"101", b"426") and (protocols := _protocols(own)):
        fields += [(b"Connection", b"Upgrade"), (b"Upgrade", protocols)]
    if status == b"101" and not (may_switch and protocols):
        return None
    has_body = not is_head and status not in (b"101", b"204", b"304")
    options, lengths = own.get(b"connection", ()), own.get(b"content-length", ())
    closes = b"close" in options or (version == b"HTTP/1.0" and b"keep-alive" not in options)
    if codings := [coding for coding in own.get(b"transfer-encoding", ()) if coding != b"identity"]:
        fields += [(b"Transfer-Encoding", b", ".join(codings))] if has_body else []
    else:
        fields += {(b"Content-Length", length[:-1].lstrip(b"0") + length[-1:]) for length in lengths}
        first = b"HTTP/1.1" + first[len(version) :] if version else first
        closes |= has_body and not lengths
    if closes and status != b"101":
        fields.append((b"Connection", b"close"))
    return b"\r\n".join([first, *map(b": ".join, fields), b"\r\n"])


def _split(fields: Fields, taken: frozenset[bytes]) -> tuple[Fields, Members]:
    """Return the fields for the next hop, less any that Connection names, and the members of the `taken` ones."""
    forwarded: Fields = []
    own: Members = {}
    for field in fields:
        if (name := field[0].lower()) in taken:
            value = field[1] if name == b"upgrade" else field[1].lower()
            own.setdefault(name, []).extend(map(bytes.strip, value.split(b",")))
        else:
            forwarded.append(field)
    if named := set(own.get(b"connection", ())) - _NOT_NAMED:
        forwarded = [field for field in forwarded if field[0].lower() not in named]
    return forwarded, own


def _protocols(own: Members) -> bytes:
    return b", ".join(name for name in own.get(b"upgrade", ()) if not _CARRIES_REQUESTS.match(name.lower()))
