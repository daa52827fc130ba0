"""The words for logins, baskets and commands, from vocabulary.toml."""

import tomllib
from importlib import resources

WORDS: dict[str, str] = tomllib.loads((resources.files(__package__) / "vocabulary.toml").read_text(encoding="utf-8"))


def any_of(*lists: str, gap: str = "") -> str:
    """Return a pattern for any entry of these lists. `gap` is the pattern for what stands between two words."""
    entries = (entry.strip().replace(" ", gap) for name in lists for entry in WORDS[name].split(","))
    return f"(?:{'|'.join(entries)})"
