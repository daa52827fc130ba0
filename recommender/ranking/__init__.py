"""The learned ranking of next pages.

Signals, fitted to the past, vote for pages. The pages with most votes make a shortlist, which the signals then
measure. A small network, trained on visits that the signals had not seen, turns all that into probabilities.
One request and a whole training set go through the same code, as a batch of questions.
"""
