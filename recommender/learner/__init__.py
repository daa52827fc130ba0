"""Fitting a site's models to its views and catalog, and publishing them as a snapshot."""
