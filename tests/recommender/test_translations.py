import re

import pytest

from recommender.sections import LABELS, labels_in
from recommender.translations import LANGUAGES, language_of, translated


def placeholders(labels):
    return {name: sorted(re.findall(r"\{\w*\}", text)) for name, text in labels.items() if text.strip()}


@pytest.mark.parametrize("language", sorted(LANGUAGES - {"en"}))
def test_a_language_has_every_label_with_the_same_placeholders(language):
    assert placeholders(translated(language)) == placeholders(LABELS)


@pytest.mark.parametrize(
    ("tags", "language"),
    [(["pt-BR"], "pt"), (["DE_at"], "de"), (["", "fr"], "fr"), (["sv", "fr"], "en"), (["../de"], "en"), ([""], "en")],
)
def test_the_first_tag_that_is_given_decides(tags, language):
    assert language_of(*tags) == language


def test_the_operators_labels_win_in_every_language():
    assert {labels_in(language, {"next": "Onward"})["next"] for language in LANGUAGES} == {"Onward"}
