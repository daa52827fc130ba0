"""HTML as bytes: finding tags without building a tree, and the ids of links."""
