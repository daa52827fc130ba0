"""The visitor's side.

The site comes first: every body streams through, a page never waits for Redis or a model, and whatever fails here,
the visitor gets the site's own response. The `addons` are thin; the work is done by modules that know nothing of
the network, such as the `rewriter`, which is bytes in and bytes out.
"""
