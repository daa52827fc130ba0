"""A result as HTML, JSON or CSV."""
