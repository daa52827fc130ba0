"""Filling in a file of `files/`."""

import re
from collections.abc import Mapping
from pathlib import Path

from recommender.errors import FootpathError


def example(name: str) -> str:
    return (Path(__file__).with_name("files") / name).read_text()


def filled(name: str, changes: Mapping[str, str]) -> str:
    """Return the file with each example replaced. All go in one pass, so no new value is taken for an example."""
    examples = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    return re.sub(examples, lambda found: changes[found[0]], example(name))


def word(value: object) -> str:
    """Return a host or a path as one word, in the way that nginx, Caddy, systemd and a shell all read."""
    if not re.fullmatch(r"[\w@+,./:\[\] -]+", text := str(value)):
        raise FootpathError(f"{text!r} has a character that a server's file cannot hold safely. Use a plainer name.")
    return f'"{text}"' if " " in text else text
