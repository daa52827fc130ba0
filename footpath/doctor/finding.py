from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    level: Literal["ok", "warning", "problem"]  # a problem stops Footpath working
    message: str  # what was found and, unless it is ok, what to change
