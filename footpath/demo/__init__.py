"""A sample site and a simulated history of its visitors.

pages/ holds the words, site.py renders them and server.py serves the result. history.py walks the same rendered
pages, so its views name links that really exist.
"""

# A name of its own keeps the simulated history apart from any real site's, whatever store it is given.
SITE_NAME = "demo.example"
