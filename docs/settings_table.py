"""Writes the table in docs/settings.md from the settings: `./run build` runs it, and a test checks it."""

import re
from pathlib import Path
from typing import get_args

import msgspec

from recommender.settings import Settings

_TABLE = re.compile(r"^\| setting \| default \|.*?(?=^[^|]|\Z)", re.M | re.S)


def with_table(document: str) -> str:
    rows = ["| setting | default | meaning |", "| --- | --- | --- |"]
    for field in msgspec.structs.fields(Settings):
        default = getattr(Settings(), field.name)
        shown = "" if default in ("", (), {}) else f"`{msgspec.json.encode(default).decode()}`"
        rows.append(f"| `{field.name}` | {shown} | {get_args(field.type)[1].description} |")
    return _TABLE.sub(lambda _: "\n".join(rows) + "\n", document)


if __name__ == "__main__":
    page = Path("docs/settings.md")
    page.write_text(with_table(page.read_text()))
