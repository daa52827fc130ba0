"""The site map: CitationCluster's conceptual hierarchy, after Zhu, Hong and Hughes (2002).

graph.py weighs the ways between pages, clusters.py groups the pages, naming.py titles the groups, hierarchy.py hangs
everything under the home page, and building.py joins those steps. Visitors get the result through section.py and
explorer.py, and operators through outline.py.
"""
