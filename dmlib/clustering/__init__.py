"""Distances, clustering methods, and measures of a clustering's quality."""

from dmlib.clustering.agnes import Agnes
from dmlib.clustering.dbscan import DBSCAN
from dmlib.clustering.diana import Diana
from dmlib.clustering.distances import jaccard, minkowski, simple_matching
from dmlib.clustering.grid import GridClustering
from dmlib.clustering.hierarchy import cophenetic, cophenetic_correlation
from dmlib.clustering.kmeans import KMeans
from dmlib.clustering.kmedoids import KMedoids
from dmlib.clustering.metrics import dissimilarities
from dmlib.clustering.mixed_attributes import gower
from dmlib.clustering.mixture import GaussianMixture
from dmlib.clustering.quality import adjusted_rand, silhouette, silhouette_widths
from dmlib.clustering.replication import assign_clusters, cluster_recovery
from dmlib.clustering.selection import choose_clustering, compare_with_twins, gaussian_twin, widths_with_noise

__all__ = [
    "Agnes",
    "DBSCAN",
    "Diana",
    "GaussianMixture",
    "GridClustering",
    "KMeans",
    "KMedoids",
    "adjusted_rand",
    "assign_clusters",
    "choose_clustering",
    "cluster_recovery",
    "compare_with_twins",
    "cophenetic",
    "cophenetic_correlation",
    "dissimilarities",
    "gaussian_twin",
    "gower",
    "jaccard",
    "minkowski",
    "silhouette",
    "silhouette_widths",
    "simple_matching",
    "widths_with_noise",
]
