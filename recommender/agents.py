"""What a User-Agent says: whether it is a robot, and what kind of device it is."""

import functools
import json
import re
from importlib.metadata import distribution

_TABLET = re.compile(r"iPad|Tablet|Android(?!.*Mobile)")
_PHONE = re.compile(r"Mobi|iPhone")
_MAX_LENGTH = 512


@functools.cache
def _robots() -> list[tuple[re.Pattern[str], bool]]:
    # Importing the package would read its list in the locale's encoding, which fails in an ASCII one.
    listed = distribution("crawler-user-agents").locate_file("crawleruseragents/crawler-user-agents.json")
    return [
        (re.compile(robot["pattern"]), robot["tags"] == ["http-library"] or robot["pattern"] == "HeadlessChrome")
        for robot in json.loads(listed.read_bytes())
    ]


def is_robot(agent: str, *, tools: bool = True) -> bool:
    """Whether the agent is a known robot. With `tools` false, HTTP libraries and headless browsers count as people."""
    return _is_robot(agent[:_MAX_LENGTH], tools)


@functools.lru_cache(8192)
def _is_robot(agent: str, tools: bool) -> bool:
    return "FootpathBot" in agent or any((tools or not tool) and pattern.search(agent) for pattern, tool in _robots())


def robot_pattern() -> str:
    """One expression for all that `is_robot` finds, for an engine that takes a thousand alternatives in one pass."""
    return "|".join(["FootpathBot", *(f"(?:{pattern.pattern})" for pattern, _ in _robots())])


def device_of(agent: str) -> str:
    agent = agent[:_MAX_LENGTH]
    return "tablet" if _TABLET.search(agent) else "phone" if _PHONE.search(agent) else "desktop"
