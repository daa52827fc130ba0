"""The home page at forward mode's own address. `routes.py` lists its addresses, and the parts of its first page."""
