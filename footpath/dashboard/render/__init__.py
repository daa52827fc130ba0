"""Renders a page's result as HTML, JSON or CSV."""
