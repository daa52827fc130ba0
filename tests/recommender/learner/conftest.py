import pytest


@pytest.fixture
def as_if_large(monkeypatch):
    """Make a fit dear, so that a small site gets updates as a large one does."""
    monkeypatch.setattr("recommender.learner.budget._BYTES", 1)
    monkeypatch.setattr("recommender.learner.updater.SMALL_PAGES", 0)
