"""The site map: CitationCluster's conceptual hierarchy, after Zhu, Hong and Hughes (2002).

graph.py weighs the ways between pages, filing.py and chapters.py find where the site itself puts them, clusters.py
groups them, naming.py titles the groups, hierarchy.py hangs everything under the home page, and building.py joins those
steps. Visitors get the result through section.py and explorer.py, if shape.py finds it worth a tab, and operators
through outline.py.
"""
