"""Outliers: discordancy tests for one attribute, and distance-based outliers for many (lecture 3)."""

from dmlib.outliers.discordancy import Discordancy, DiscordancySeries, generalized_esd, grubbs
from dmlib.outliers.distance_based import db_outliers, neighbour_distance, top_outliers
from dmlib.outliers.simulation import simulate_outliers

__all__ = [
    "Discordancy",
    "DiscordancySeries",
    "db_outliers",
    "generalized_esd",
    "grubbs",
    "neighbour_distance",
    "simulate_outliers",
    "top_outliers",
]
