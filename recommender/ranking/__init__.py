"""Learning to rank the next page.

A query is a visit so far, and its target is the new page that came next. Signals, fitted to past visits, vote for
candidate pages. Those with most votes make a shortlist, for which the signals give features. A small network,
trained on visits that the signals had not seen, turns the features into probabilities. One request and a whole
training set go through the same code, as a batch of queries.
"""
