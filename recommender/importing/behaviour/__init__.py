"""Tells from a visitor's whole trace which requests were not a person opening a page.

`clues` notes what each line shows, while the files are read. Then `background` finds what pages fetched by
themselves, and `robots` finds monitors, scrapers and fleets. When in doubt, a request is a view.
"""
