"""The refusals which mean that a page is not there."""

# Soft 404s, which answer 200.
SAYS_NOT_FOUND = "says that it was not found"
PLACEHOLDER = "has the same few words as other pages"

MISSING = frozenset({"answers 404", "answers 410", SAYS_NOT_FOUND, PLACEHOLDER})
