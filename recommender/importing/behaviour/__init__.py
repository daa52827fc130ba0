"""Finds the requests that scripts and robots made, from each visitor's whole trace.

`clues` notes what each line shows, while the files are read. Then `background` finds what pages fetched by
themselves, and `robots` finds monitors, scrapers and fleets. When in doubt, a request is a view.
"""
