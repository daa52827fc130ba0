"""Reading users' files: compression, text and tables."""
