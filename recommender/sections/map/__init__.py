"""The site map: CitationCluster's conceptual hierarchy, after Zhu, Hong and Hughes (2002).

graph.py weighs the edges between pages, placement.py finds where the site itself puts them, clusters.py groups them,
naming.py titles the groups, hierarchy.py chooses parents, and building.py joins those steps. Visitors get the result
through section.py and explorer.py, and operators through outline.py.
"""
