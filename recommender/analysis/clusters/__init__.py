"""Clusters similar trails by the path angles of Shahabi, Zarkesh, Adibi and Shah (1997).

`angles` makes a unit vector of each trail, `kmeans` and `threshold` group the vectors, `summaries` describes each
group, `analysis` joins them and `reporting` puts the result into words and charts.
"""

from recommender.analysis.clusters.analysis import Clustering, analyze_clusters
from recommender.analysis.clusters.reporting import report

__all__ = ["Clustering", "analyze_clusters", "report"]
