"""The data behind the pages: the query, the views that it selects, and the result."""
