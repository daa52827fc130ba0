"""Sequence models, which predict the next page from the whole trail so far and score other trails.

A model is one file with the interface in `model.py`, and one entry in its `MODELS`. It sees a few hundred states
at most: `FittedModel` pools the rarer pages of a larger site.
"""
