"""The words that tell a visitor why a page is suggested. `settings.labels` replaces them by name."""

from collections.abc import Mapping

LABELS: dict[str, str] = {
    "reason_often_next": "Often opened next",
    "reason_destination": "Where people go from here",
    "reason_linked": "Linked from this page",
    "reason_opened_next": "Has been opened from here",
    "reason_after": "People go there after {title}",
    "reason_ahead": "May be where you are heading",
    "reason_popular": "Popular on this site",
    "reason_home": "Linked from the home page",
    "reason_enjoyed": "Enjoyed by visitors like you",
    "reason_predicted": "Based on visitors like you",
    "reason_liked": "On a page that you read with interest",
    "reason_coming_up": "Coming up on this site",
    "reason_interesting": "Read with interest on this site",
    "reason_pinned": "Recommended by this site",
    "reason_new": "New on this site",
    "reason_changed": "Recently updated",
    "reason_changed_since": "Changed since you read it",
    "reason_map_above": "On the way to this page",
    "reason_map_below": "Under this page",
    "reason_map_near": "In this part of the site",
    "reason_map_top": "Under the home page",
}


def wording(name: str, overrides: Mapping[str, str], title: str = "") -> str:
    # Not str.format: any other brace in a label is the operator's own text.
    return overrides.get(name, LABELS[name]).replace("{title}", title)
