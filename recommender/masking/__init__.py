"""Keeps secrets and people's ids out of what is stored. All masking is done here, with the tests of `urls.tokens`.

A random segment, a long number or a search is a secret in one URL and a page's id in another, and only its publicity
tells which. `pages` masks such a part unless the page is *open*, `hints` says what the words before a part suggest, and
`families` finds the kinds of page that a log shows to be public. `text` masks campaigns, search words and events.
"""
