"""What visitors are shown. To add a section, write a subclass of `base.Section` in one file and name it in the list."""

from collections.abc import Mapping
from typing import get_args

from recommender.labels import GUEST_LABELS, PANEL_LABELS
from recommender.sections.base import Section
from recommender.sections.calendar.section import Calendar
from recommender.sections.for_you import ForYou
from recommender.sections.map.section import Map
from recommender.sections.news import News
from recommender.sections.next.section import Next
from recommender.translations import translated

# In the order in which they are shown.
AnySection = Next | ForYou | News | Map | Calendar
SECTIONS: tuple[type[Section], ...] = get_args(AnySection)
SECTION_IDS = frozenset(kind.ID for kind in SECTIONS)
GUEST_SECTION_IDS = "elsewhere", "reading"  # which forward mode adds from beyond the snapshot
LABELS = PANEL_LABELS | GUEST_LABELS | {name: words for kind in SECTIONS for name, words in kind.LABELS.items()}


def labels_in(language: str, replacements: Mapping[str, str]) -> dict[str, str]:
    """Return every label in one of `translations.LANGUAGES`. The operator's replacements hold in all of them."""
    return {**LABELS, **translated(language), **replacements}
