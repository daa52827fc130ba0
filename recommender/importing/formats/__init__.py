"""Recognises a file, and reads it in chunks of named fields.

Formats are data. A new kind of line is a row of `layouts`, a new name for a field is a word in `fields`, another
tool's export is a row of `dialects`, and something that is put around a line is a row of `wrappers`.
"""
