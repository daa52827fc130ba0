"""Inserting the scripts, the link ids and the <noscript> into a page. Bytes in, bytes out, and no I/O."""
