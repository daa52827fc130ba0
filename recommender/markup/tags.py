"""Finding tags in HTML bytes where a browser would find them, across chunk borders, without building a tree.

It follows the tokenizer of the HTML standard for any ASCII-compatible charset. Regular expressions skip all that
the caller has not asked for, so Python runs once per wanted tag and not once per tag.
"""

import functools
import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from html.entities import html5
from typing import NamedTuple

# A tag is held until it ends, and a data: URL can make it long.
MAX_TAG_BYTES = 8 << 20

_S = rb"\t\n\f\r "
_NAME_ENDS = rb"(?=[%b/>])" % _S
_ATTRIBUTE_NAME = rb"[^%b/>][^%b/>=]*+" % (_S, _S)
_EQUALS = rb"[%b]*+=[%b]*+" % (_S, _S)
_VALUE = rb"""(?:"[^"]*+"|'[^']*+'|(?!["'])[^%b>]*+)""" % _S
_ATTRIBUTES = rb"(?:[%b/]++|%b(?:%b%b|(?!%b)))*+" % (_S, _ATTRIBUTE_NAME, _EQUALS, _VALUE, _EQUALS)
# Nearly every tag is written plainly, and this form matches those twice as fast as the full one.
_PLAIN_ATTRIBUTES = rb'(?: [-a-z]++="[^"]*+")*+'
_REST_OF_TAG = rb"(?:%b|%b)>" % (_PLAIN_ATTRIBUTES, _ATTRIBUTES)
_TAG = rb"<(?P<name>/?[a-zA-Z][^%b/>]*+)%b" % (_S, _REST_OF_TAG)
# The start of a link as nearly all are written, in two groups: up to the href's value, and the value.
PLAIN_LINK = re.compile(rb'(<a(?: (?!href=)[-a-z]++="[^"<]*+")*+ href=")([^"<&\0- ]*+)(?=")', re.I)
_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b"<>=\"'")
# Where a quoted value may hold a `>`.
_HAZARD = re.compile(rb"""=(?!"[^">]*+")[%b]*+(?:"[^">]*+(?!")|'[^'>]*+(?!'))""" % _S)
_ENTITY = re.compile(r"&(?:#[0-9]{1,8};?|#[xX][0-9a-fA-F]{1,8};?|([a-zA-Z][a-zA-Z0-9]*)([;=]?))")

_RAW_TEXT = (b"style", b"title", b"textarea", b"xmp", b"iframe", b"noembed", b"noframes")
_FOREIGN = (b"svg", b"math")
_CHANGES_STATE = frozenset({*_RAW_TEXT, *_FOREIGN, b"/svg", b"/math", b"script", b"plaintext"})

# What ends each stretch in which `<` begins no tag.
_RAW_END = {name: re.compile(rb"</%b%b" % (name, _NAME_ENDS), re.I) for name in _RAW_TEXT}
_SCRIPT_END = re.compile(rb"<(?:/script%b|!(?=--))" % _NAME_ENDS, re.I)
_ESCAPED_SCRIPT_END = re.compile(rb"-->|</?script%b" % _NAME_ENDS, re.I)
_NESTED_SCRIPT_END = re.compile(rb"-->|</script%b" % _NAME_ENDS, re.I)
_COMMENT_END = re.compile(rb"--!?>")
_BOGUS_COMMENT_END = re.compile(rb">")
_CDATA_END = re.compile(rb"\]\]>")
_NEVER = re.compile(rb"\A(?!)")
_LONGEST_END = len(b"</textarea>")
_OPENER = re.compile(rb"<!---?>|<!--|<!\[CDATA\[|<[!?]|</[^a-zA-Z]")

type Token = re.Match[bytes]
type Open = tuple[re.Pattern[bytes] | None, int]  # what ends the raw text, if in any, and the depth of SVG and MathML


class Wanted(NamedTuple):
    token: re.Pattern[bytes]  # reads exactly, from a place between tags up to the next wanted one
    candidate: re.Pattern[bytes] | None = None  # finds quickly, in lower case, where that or a comment might begin


def wanted(names: Iterable[bytes], *, but_plain_links: bool = False) -> Wanted:
    """Compile a Scanner's patterns for the tags with these lower-case names. An end tag's name begins with a slash.

    With `but_plain_links`, most links are not yielded as tokens, and are left in the stretches passed to `on_leap`.
    """
    names = sorted({*names, *_CHANGES_STATE})
    other_tag = rb"<(?!(?i:%b))/?[a-zA-Z][^%b/>]*+%b" % (_any_of(names), _S, _REST_OF_TAG)
    token = rb"[^<]*+(?:(?:%b|<(?=[^a-zA-Z/!?]))[^<]*+)*+(?P<token>%b)?" % (other_tag, _TAG)
    candidate = rb"<(?:%b|!|\?|/[^a-z])" % _any_of(names)
    if but_plain_links:
        candidate += rb"(?<!(?=%b)<a )" % PLAIN_LINK.pattern
    return Wanted(re.compile(token), re.compile(candidate))


def _any_of(names: list[bytes]) -> bytes:
    """Return a pattern for these sorted names as a trie, so that `re` rejects most tags at their first letter."""
    branches = []
    for first, group in itertools.groupby(names, lambda name: name[:1]):
        rests = [name[1:] for name in group]
        branches.append(b"%b(?:%b)" % (first, _any_of(rests)) if first else rb"[%b/>]" % _S)
    return b"|".join(branches)


# Every tag, and the first byte of any text that is not white space. Such a token has no `name`.
EVERYTHING = Wanted(re.compile(rb"[%b]*+(?P<token>%b|[^<]|<(?=[^a-zA-Z/!?]))?" % (_S, _TAG)))
EVERY_TAG = Wanted(re.compile(rb"[^<]*+(?:<(?=[^a-zA-Z/!?])[^<]*+)*+(?P<token>%b)?" % _TAG))


class Scanner:
    """A streaming tag scanner. Call `scan` with each chunk, then use `text[:done]`: the rest is kept for the next."""

    def __init__(self, want: Wanted) -> None:
        self.want = want  # may be changed between tokens
        self.text = b""
        self.done = 0
        self._until: re.Pattern[bytes] | None = None
        self._foreign = 0

    @property
    def between_tags(self) -> bool:
        """Whether a tag that came after all the input so far would be read as one."""
        return self._until is None and self.done == len(self.text)

    @property
    def in_foreign(self) -> bool:
        """Whether an SVG or MathML element is open."""
        return self._foreign > 0

    def state(self) -> tuple[bytes, Open]:
        """Return all that is carried over to the next chunk: the unfinished text, and what is open."""
        return self.text[self.done :], (self._until, self._foreign)

    def restore(self, unfinished: bytes, what_is_open: Open) -> None:
        self.text, self.done, (self._until, self._foreign) = unfinished, 0, what_is_open

    def scan(
        self,
        chunk: bytes,
        on_leap: Callable[[int, int], None] = lambda *_: None,
        on_start: Callable[[bytes], None] = lambda _: None,
    ) -> Iterator[tuple[bytes, Token]]:
        """Yield the lower-case name and the match of each wanted token, and of some others.

        `on_leap` gets the start and end of each skipped stretch of `text`. These hold no comment, script or raw text.
        `on_start` gets `text` in lower case before any of it is scanned, and may change `want`.
        """
        text = self.text = self.text[self.done :] + chunk
        at = self.done = 0
        lowered, leapt = text.lower(), 0
        on_start(lowered)
        while at < len(text):
            if self._until is not None:
                end = self._until.search(text, at)
                if end is None:
                    at = max(at, len(text) - _LONGEST_END)
                    break
                at = self._leave(end)
                continue
            exact, candidate = self.want
            if candidate is not None and at >= leapt:
                # Leap to the last `>` that is sure to have nothing of interest before it.
                found = candidate.search(lowered, at)
                leapt = text.rfind(b">", at, found.start() if found else None) + 1
                if leapt and _is_simple(text[at:leapt]):
                    on_leap(at, leapt)
                    at = leapt
            token = exact.match(text, at)
            assert token is not None  # every part of the pattern is optional
            at = token.end()
            if token.lastindex is not None:
                name = (token["name"] or b"").lower()
                yield name, token
                if name in _CHANGES_STATE:
                    self._enter(name, token)
            elif (past := self._open_comment(text, at)) is not None:
                at = past
            else:
                if len(text) - at > MAX_TAG_BYTES:
                    self._until, at = _NEVER, len(text)
                break
        self.done = at

    def _enter(self, name: bytes, tag: Token) -> None:
        if name.startswith(b"/"):
            self._foreign = max(0, self._foreign - 1)
        elif (self._foreign or name in _FOREIGN) and tag["token"].endswith(b"/>"):
            pass  # only SVG and MathML elements can close themselves
        elif name in _FOREIGN:
            self._foreign += 1
        else:
            self._until = _SCRIPT_END if name == b"script" else _RAW_END.get(name, _NEVER)

    def _open_comment(self, text: bytes, at: int) -> int | None:
        opener = _OPENER.match(text, at)
        rest = text[at : at + 9]
        if opener is None or (len(rest) < 9 and (b"<!---".startswith(rest) or b"<![CDATA[".startswith(rest))):
            return None
        if opener[0] == b"<!--":
            self._until = _COMMENT_END
        elif opener[0] == b"<![CDATA[" and self._foreign:
            self._until = _CDATA_END
        elif not opener[0].endswith(b">"):
            self._until = _BOGUS_COMMENT_END
        return opener.end()

    def _leave(self, end: re.Match[bytes]) -> int:
        """Move on from a stretch of raw text. In a script, `<!-- <script>` hides the next `</script>`."""
        state, found = self._until, end[0].lower()
        if state is _NESTED_SCRIPT_END:
            self._until = _SCRIPT_END if found == b"-->" else _ESCAPED_SCRIPT_END
        elif found.startswith(b"</"):
            self._until = None
            return end.start()
        elif state is _SCRIPT_END:
            self._until = _ESCAPED_SCRIPT_END
        elif state is _ESCAPED_SCRIPT_END:
            self._until = _SCRIPT_END if found == b"-->" else _NESTED_SCRIPT_END
        else:
            self._until = None
        return end.end()


def _is_simple(stretch: bytes) -> bool:
    """Whether no tag here holds a `<` or a `>` of its own, so that its attributes need no reading."""
    structure = stretch.translate(None, _NOT_STRUCTURE).replace(b'=""', b"")
    # The structure alone is quick to search and misses no hazard, but shows some that are not there.
    hazard = _HAZARD.search(structure) and _HAZARD.search(stretch)
    return not hazard and structure.translate(None, b"=\"'").find(b"<<") < 0


def find_attribute(tag: Token, name: bytes) -> tuple[int, int] | None:
    """Return the span of an attribute's value, with its quotes, in the scanned text. The first of a name counts."""
    if (found := _up_to_attribute(name).match(tag.string, tag.end("name"), tag.end())) is None:
        return None
    return (found.end(), found.end()) if found[1] is None else found.span(1)


@functools.cache
def _up_to_attribute(name: bytes) -> re.Pattern[bytes]:
    named = rb"(?i:%b)(?![^%b/>=])" % (re.escape(name), _S)
    other = rb"(?!%b)%b(?:%b%b)?+" % (named, _ATTRIBUTE_NAME, _EQUALS, _VALUE)
    return re.compile(rb"(?:[%b/]++|%b)*+%b(?:%b(%b))?" % (_S, other, named, _EQUALS, _VALUE))


def attribute(tag: Token, name: bytes) -> bytes | None:
    span = find_attribute(tag, name)
    return None if span is None else value_of(tag.string[span[0] : span[1]])


def value_of(written: bytes) -> bytes:
    """Return an attribute's value as scripts see it: without quotes, and with its entities as UTF-8."""
    value = written[1:-1] if written[:1] in (b'"', b"'") else written
    if b"&" not in value:
        return value
    return _ENTITY.sub(_character, value.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _character(entity: re.Match[str]) -> str:
    # In an attribute `&copy=1` is not an entity, though html.unescape takes it for one.
    if entity[1] is None:
        return html.unescape(entity[0])
    return html5.get(entity[1] + entity[2], entity[0])
