"""The labels in other languages than English: one TOML file to a language, named by its ISO 639 code."""

import tomllib
from functools import cache
from importlib import resources

_FILES = {
    file.name.removesuffix(".toml"): file for file in resources.files(__name__).iterdir() if file.name.endswith(".toml")
}
LANGUAGES = frozenset({"en", *_FILES})
RIGHT_TO_LEFT = frozenset({"ar"})


def language_of(*tags: str) -> str:
    """Return the language of the first tag that is given, such as `pt-BR`, or English if it has no labels."""
    tag = next(filter(None, tags), "")
    language = tag.strip().lower().replace("_", "-").partition("-")[0]
    return language if language in LANGUAGES else "en"


@cache
def translated(language: str) -> dict[str, str]:
    """Return the labels of one of `LANGUAGES`. English has none here: its labels stand beside the code."""
    return {} if language == "en" else tomllib.loads(_FILES[language].read_text(encoding="utf-8"))
