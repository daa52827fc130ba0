"""A model as flat arrays in one block of memory, its *image*, which processes share and updates patch.

An image is never written once it is unpacked. Each update maps it anew, copy-on-write, so a process has its own copy
only of the memory pages that updates have touched, and a request that is under way keeps the state that it began with.
"""
