"""Says in words who the visitors with certain features are: "Phone visitors who come from a search engine"."""

from collections.abc import Mapping

from recommender.analysis.naming import Naming

_DEVICES = {"desktop": "Desktop visitors", "phone": "Phone visitors", "tablet": "Tablet visitors"}
_REFERRERS = {
    "direct": "come directly",
    "search": "come from a search engine",
    "social": "come from social media",
    "email": "come from an e-mail",
    "other site": "come from another site",
    "ai assistants": "come from an AI assistant",
    "paid search": "come from a search advert",
    "paid social": "come from an advert on social media",
    "paid": "come from an advert",
    "other campaigns": "come from a campaign",
}
_PATTERNS = {
    "path": "go straight on",
    "ring": "circle back to where they began",
    "loop": "loop back to an earlier page",
    "spike": "go back the way they came",
    "none": "move in no set way",
}


def described(conditions: Mapping[str, str], naming: Naming) -> str:
    """Return the subject of a sentence. A file's features can mean anything, so they are named as they are."""
    if not naming.is_site:
        return "Trails whose " + " and whose ".join(f"{feature} is {value}" for feature, value in conditions.items())
    who, rest = "Visitors", dict(conditions)
    if device := rest.pop("device", ""):
        who = _DEVICES.get(device, "Visitors with an unknown device")
    when = _when(rest.pop("weekday", ""), rest.pop("hour", ""))
    how = _REFERRERS.get(rest.pop("referrer", ""), "come" if when else "")
    does = [f"{how} {when}".strip()] if how else []
    if entry := rest.pop("entry", ""):
        does.append(_start(entry, naming))
    does += [_PATTERNS.get(value, f"have {feature} {value}") for feature, value in rest.items()]
    return f"{who} who {' and '.join(does)}" if does else who


def _when(weekday: str, hours: str) -> str:
    first, _, last = hours.partition("-")
    band = f"between {first}:00 and {last}:00" if last else f"in the hour from {first}:00" if first else ""
    return f"{f'on {weekday}s' if weekday else ''} {band}".strip()


def _start(entry: str, naming: Naming) -> str:
    if not entry.endswith("/*"):
        return f"start on {naming.page(entry)}"
    return f"start somewhere in {naming.page(entry[:-1]) if entry[:-1] in naming.titles else entry[:-1]}"
