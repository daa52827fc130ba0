"""Learning to rank pages: the lists that visitors are shown, and the next click.

A query is a visit so far, or all that a visitor has read. Signals, fitted to past visits, vote for candidate pages.
Those with most votes make a shortlist, for which the signals give features, and a small network scores it. An
objective says which signals count and which pages are the right answers. Its network has default weights, and a site
adds a correction that is trained on visits which the signals had not seen. One request and a whole training set go
through the same code, as a batch of queries. For lists, the network's order is then the prior that `results` update.
"""
