"""The English names of countries and languages, by their codes. `vendor/cldr.py` makes the table."""

import json
from importlib import resources

_NAMES: dict[str, dict[str, str]] = json.loads((resources.files(__package__) / "names.json").read_bytes())
COUNTRIES, LANGUAGES = _NAMES["country"], _NAMES["language"]
