"""Sequence models, which predict the next page from the whole trail so far and score other trails.

A model is one file with the interface in `model.py`, and one entry in `judge.MODELS`. It sees a few hundred states
at most. `judge.Judge` stands between it and a site of any size.
"""
