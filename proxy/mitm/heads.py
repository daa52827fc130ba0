"""Preparing a message's head for the next hop, by RFC 9110 section 7.6 and RFC 9112. Fields in, fields out.

mitmproxy closes both connections of an exchange when either message says so. So `close` is passed on.
"""

import re
from collections.abc import Iterable

type Fields = list[tuple[bytes, bytes]]

_HOP_BY_HOP = frozenset(b"connection keep-alive proxy-connection proxy-authenticate te trailer upgrade".split())
# Were Connection allowed to remove these, the next hop would read the message differently from us.
_FRAMING = frozenset({b"content-length", b"transfer-encoding", b"host"})
# After a switch to one of these, requests would reach the origin unread, with any forwarding headers.
_CARRIES_REQUESTS = re.compile(rb"(?:h2c?|http|tls)(?![a-z])")
_FIELD = re.compile(rb"([!#$%&'*+.^_`|~\w-]+)[ \t]*:(.*)", re.S)
_STATUS_LINE = re.compile(rb"(HTTP/1\.[01])\s+(\d+)")
_LEADING_ZEROS = re.compile(rb"^0+(?=\d)")
_AS_SPACES = bytes.maketrans(b"\r\n\0", b"   ")


def request_fields(fields: Iterable[tuple[bytes, bytes]], *, is_http10: bool) -> Fields:
    """Return the fields of a request that are the origin's to see."""
    kept, options, protocols = _end_to_end(fields)
    if protocols and b"upgrade" in options and not is_http10:
        kept += [(b"Connection", b"Upgrade"), (b"Upgrade", protocols)]
    elif b"close" in options:
        kept.append((b"Connection", b"close"))
    return kept


def response_head(lines: list[bytearray], *, is_head: bool, may_switch: bool) -> bytes | None:
    """Return the head with the fields that a browser would read, and one way to tell where the body ends.

    Return None if it switches to a protocol that was not asked for. mitmproxy refuses any other fault that remains.
    """
    first = bytes(lines[0])
    version, status = found.groups() if (found := _STATUS_LINE.match(first)) else (b"", b"")
    fields, options, protocols = _end_to_end(_parsed(lines[1:]))
    if status == b"101" and not (may_switch and protocols):
        return None
    codings = [coding for coding in _members(fields, b"transfer-encoding") if coding.lower() != b"identity"]
    lengths = {_LEADING_ZEROS.sub(b"", length) for length in _members(fields, b"content-length")}
    fields = [field for field in fields if field[0].lower() not in (b"content-length", b"transfer-encoding")]
    if not codings:
        fields += [(b"Content-Length", length) for length in lengths]
        first = b"HTTP/1.1" + first[len(version) :] if version else first
    elif status not in (b"204", b"304"):
        fields.append((b"Transfer-Encoding", b", ".join(codings)))
    has_end = codings or lengths or is_head or status in (b"204", b"304")
    closes = b"close" in options or not has_end or (version == b"HTTP/1.0" and b"keep-alive" not in options)
    if protocols and status in (b"101", b"426"):
        fields += [(b"Connection", b"Upgrade"), (b"Upgrade", protocols)]
    if closes and status != b"101":
        fields.append((b"Connection", b"close"))
    return b"\r\n".join([first, *map(b": ".join, fields), b"\r\n"])


def _parsed(lines: list[bytearray]) -> Fields:
    fields: Fields = []
    for line in lines:
        if found := _FIELD.fullmatch(line):
            fields.append((bytes(found[1]), bytes(found[2].strip())))
        elif line.startswith((b" ", b"\t")) and fields:
            fields[-1] = fields[-1][0], fields[-1][1] + b" " + line.strip()
    return fields


def _end_to_end(fields: Iterable[tuple[bytes, bytes]]) -> tuple[Fields, set[bytes], bytes]:
    """Return the fields for the next hop, the options of this connection, and the protocols that it may switch to."""
    kept: Fields = []
    own: Fields = []
    for name, value in fields:
        (own if name.lower() in _HOP_BY_HOP else kept).append((name, value.translate(_AS_SPACES)))
    options = set(map(bytes.lower, _members(own, b"connection")))
    if named := options - _HOP_BY_HOP - _FRAMING:
        kept = [field for field in kept if field[0].lower() not in named]
    protocols = [name for name in _members(own, b"upgrade") if not _CARRIES_REQUESTS.match(name.lower())]
    return kept, options, b", ".join(protocols)


def _members(fields: Fields, wanted: bytes) -> list[bytes]:
    return [member.strip() for name, value in fields if name.lower() == wanted for member in value.split(b",")]
