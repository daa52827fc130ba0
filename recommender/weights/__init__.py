"""The weights that Footpath ships with, as JSON. `./run bench weights` fits them, and names its data."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def shipped(name: str) -> Any:
    return json.loads((files(__name__) / f"{name}.json").read_bytes())
